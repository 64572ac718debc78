#include "study/design_origin.hpp"

#include <algorithm>

#include "config/keys.hpp"
#include "config/source.hpp"
#include "report/report_fields.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace esesim {

DesignOrigin DesignOrigin::of_source(const std::string& source) {
  const std::string resolved = resolve_source(designs, source);
  // These names lead to another file in another process.
  const bool is_descriptor = resolved.starts_with("/proc/") || resolved == "/dev/stdin";
  if (std::error_code absent;
      is_preset(resolved) || is_descriptor || !std::filesystem::is_regular_file(resolved, absent)) {
    return {};
  }
  return {resolved, {}};
}

DesignOrigin DesignOrigin::of_report(const Json& report) {
  const Json& file = report_field(report, "config.design_file");
  const Json& keys = report_field(report, "config.overrides");
  if (file.is_null()) {
    return {};
  }
  if (!file.is_string() || !keys.is_array() ||
      !std::all_of(keys.begin(), keys.end(), [](const Json& key) { return key.is_string(); })) {
    refuse("'config.design_file' or 'config.overrides' is damaged");
  }
  DesignOrigin origin{file.get<std::string>(), {}};
  origin.add_overrides(keys.get<std::vector<std::string>>());
  return origin;
}

void DesignOrigin::add_overrides(const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    overrides.insert(find_key(split(setting, '=')[0]).name);
  }
}

std::vector<std::string> DesignOrigin::settings_in(const Design& design) const {
  std::vector<std::string> settings;
  for (const Key& key : all_keys()) {  // the engine is first, and decides which others there are
    if (overrides.contains(key.name) && key.applies_to(design)) {
      settings.push_back(key.name + "=" + value_text(key.get(design)));
    }
  }
  return settings;
}

void DesignOrigin::write_into(Json& report) const {
  Json& config = report["config"];
  if (file) {
    config["design_file"] = file->string();
    config["overrides"] = overrides;
  } else {
    config.erase("design_file");
    config.erase("overrides");
  }
}

}  // namespace esesim
