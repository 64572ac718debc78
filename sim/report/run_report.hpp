#pragma once

#include "run/result.hpp"
#include "support/json.hpp"

/// A run's result as users get it. docs/reference/report.md defines each key and each line.
namespace esesim {

inline constexpr int report_schema_version = 1;

Json to_json(const Result& result);
/// The result on one screen.
std::string text_report(const Result& result);

}  // namespace esesim
