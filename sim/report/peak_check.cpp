#include "report/peak_check.hpp"

#include <fmt/core.h>

#include "common/types.hpp"
#include "report/report_fields.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

void require_at_most(std::string_view what, const Json& rate, double peak) {
  constexpr double rounding = 1 + 1e-9;
  const auto value = rate.get<double>();
  // Written so that a rate that is not a number fails too.
  if (const bool possible = value >= 0 && value <= peak * rounding; !possible) {
    throw SimulationFault(fmt::format("{} is {:g}, but its peak is {:g}", what, value, peak));
  }
}

void require_under_roof(std::string_view owner, const Json& part) {
  if (const Json& roofline = report_field(part, "roofline"); !roofline.is_null()) {
    require_at_most(fmt::format("roofline.gops of {}", owner), roofline.at("gops"),
                    roofline.at("roof_gops"));
  }
}

}  // namespace

void require_rates_within_peaks(const Json& report) {
  const Json& gops = report.at("gops");
  require_at_most("gops.useful", gops.at("useful"), gops.at("peak"));
  require_at_most("gops.issued", gops.at("issued"), gops.at("peak"));
  require_under_roof("the network", report);
  for (const Json& layer : report_field(report, "layers")) {
    require_under_roof(layer.at("name").get<std::string>(), layer);
  }
  for (const Json& memory : report.at("dram").at("memories")) {
    require_at_most("a memory's bandwidth_gbs", memory.at("bandwidth_gbs"), memory.at("peak_gbs"));
  }
  for (const char* shares : {"utilisation", "time_percent"}) {
    for (const auto& share : report.at(shares).items()) {
      require_at_most(fmt::format("{}.{}", shares, share.key()), share.value(), 100);
    }
  }
}

}  // namespace esesim
