#include "study/stored_run.hpp"

#include "config/design_file.hpp"
#include "config/keys.hpp"
#include "report/report_fields.hpp"
#include "support/error.hpp"
#include "support/json.hpp"

namespace esesim {

Json read_json_file(const Path& path) {
  constexpr int most_levels = 32;
  const std::string text = read_file(path, std::uint64_t{64} << 20U);
  try {
    return Json::parse(text, [&](int depth, Json::parse_event_t, const Json&) {
      if (depth > most_levels) {
        refuse("{} is nested past the limit of {} levels", path.string(), most_levels);
      }
      return true;
    });
  } catch (const Json::exception& error) {
    // Without the library's tag, or its quotation of the text, which can be the whole file.
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(']') + 1);
    refuse("{} is not valid JSON: {}", path.string(),
           trimmed(cause.substr(0, cause.find("; last read"))));
  }
}

Json request_json(const RunRequest& request) {
  const auto path_json = [](const std::optional<Path>& path) {
    return path ? Json(absolute_path(*path).string()) : Json();
  };
  Json config = design_json(request.design);
  config["steps"] = request.steps ? Json(*request.steps) : Json();
  config["input"] = path_json(request.input);
  config["calibration"] = path_json(request.calibration);
  return {{"design", request.design.name},
          {"config", config},
          {"host", {{"timing_only", request.timing_only}}}};
}

RunRequest request_from_json(const Json& stored) {
  RunRequest request;
  request.design.name = field_text(stored, "design");
  request.timing_only = report_field(stored, "host.timing_only") == true;
  const Json& config = stored.at("config");
  if (config.contains("engine")) {  // it decides which other keys there are
    set_key(request.design, "engine", field_text(config, "engine"));
  }
  each_scalar(config, [&](const std::string& name, const Json& value) {
    const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
    if (name == "design_file") {
      return;
    }
    if (name == "input" || name == "calibration") {
      (name == "input" ? request.input : request.calibration) =
          value.is_null() ? std::nullopt : std::optional<Path>(text);
    } else if (name != "steps") {
      set_key(request.design, name, text);
    } else if (!value.is_null()) {
      request.steps = parse_integer(name, text, 1, INT32_MAX);
    }
  });
  check_design(request.design);
  return request;
}

void each_path(Json& config, const std::function<void(Json& path)>& visit) {
  for (const std::string key : {"design_file", "workload", "input", "calibration"}) {
    if (!config.contains(key) || !config[key].is_string()) {
      continue;
    }
    const bool is_preset =
        key == "workload" && !Path(config[key].get<std::string>()).has_parent_path();
    if (!is_preset) {
      visit(config[key]);
    }
  }
  if (config.contains("files")) {
    for (Json& file : config["files"]) {
      if (report_field(file, "path").is_string()) {
        visit(file["path"]);
      }
    }
  }
}

void require_rereadable(const Path& file) {
  if (std::error_code ignored; std::filesystem::is_other(file, ignored)) {
    refuse("{} is not a regular file, and every run has to read it", file.string());
  }
  open_input(file);
}

std::string checked_report_text(const Job& job) {
  const Json report = run(job);
  require_bit_exact(report);
  return json_text(report);
}

}  // namespace esesim
