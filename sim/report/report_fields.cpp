#include "report/report_fields.hpp"

#include "report/text_lines.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {

const Json& report_field(const Json& report, std::string_view name) {
  static const Json absent;
  const Json* value = &report;
  for (const std::string& part : split(name, '.')) {
    const auto found = value->find(part);
    if (found == value->end()) {
      return absent;
    }
    value = &*found;
  }
  return *value;
}

void each_scalar(const Json& report,
                 const std::function<void(const std::string&, const Json&)>& visit) {
  for (const auto& item : report.items()) {
    if (item.value().is_object()) {
      each_scalar(item.value(), [&](const std::string& name, const Json& value) {
        visit(item.key() + "." + name, value);
      });
    } else if (!item.value().is_array()) {
      visit(item.key(), item.value());
    }
  }
}

std::string field_text(const Json& report, std::string_view name) {
  const Json& value = report_field(report, name);
  if (value.is_boolean()) {
    return value.get<bool>() ? "yes" : "no";
  }
  if (value.is_number()) {
    return value.is_number_unsigned() || name.starts_with("cycles.") ? count_text(value)
                                                                     : figure_text(value);
  }
  return value.is_string() ? value.get<std::string>() : "-";
}

double stream_step_us(const Json& report) {
  return 1e6 / report.at("rate").at("steps_per_s").get<double>();
}

}  // namespace esesim
