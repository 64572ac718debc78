#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"
#include "support/json_fwd.hpp"

/// Reading reports of any engine by dotted names, such as `cycles.total`.
namespace esesim {

/// Null if the report has no such field.
const Json& report_field(const Json& report, std::string_view name);

/// Visits every value that is neither an array nor an object, nor inside an array.
void each_scalar(const Json& report,
                 const std::function<void(const std::string& name, const Json& value)>& visit);

/// The files that a run read.
std::vector<Path> report_files(const Json& report);

/// A field as a table shows it; "-" where it is null.
std::string field_text(const Json& report, std::string_view name);

/// The steady-state time that a step takes for all the streams, divided by their number. This is
/// what to compare between designs that run different numbers of streams side by side.
double stream_step_us(const Json& report);

}  // namespace esesim
