#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/json_fwd.hpp"

/// Reading reports of any engine by dotted names, such as `cycles.total`.
namespace esesim {

/// Null if the report has no such field.
const Json& report_field(const Json& report, std::string_view name);

/// Visits every value that is neither an array nor an object, nor inside an array.
void each_scalar(const Json& report,
                 const std::function<void(const std::string& name, const Json& value)>& visit);

/// A field as a table shows it; "-" where it is null.
std::string field_text(const Json& report, std::string_view name);

/// A million over `rate.steps_per_s`. This is the time to compare between designs that run
/// different numbers of streams side by side.
double stream_step_us(const Json& report);

}  // namespace esesim
