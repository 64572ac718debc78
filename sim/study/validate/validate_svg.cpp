#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "study/escapes.hpp"
#include "study/validate/validate.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

constexpr double svg_panel_width = 290;
constexpr double svg_panel_height = 170;
constexpr double svg_heading_height = 52;
constexpr std::size_t svg_panels_across = 3;

std::string svg_label(double x, double y, std::string_view style, const std::string& words) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' class='{}'>{}</text>\n", x, y, style,
                     xml_text(printable(words)));
}

std::string svg_ring(double x, double y) {
  return fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3.5'/>\n", x, y);
}

/// The least of 1, 2, 4, 6, 8 and 10, times a power of ten, that holds every value.
double axis_top(const PublishedGroup& group) {
  double largest = 0;
  for (const PublishedPoint& point : group.points) {
    largest = std::max({largest, point.published, point.simulated});
  }
  const double decade = std::pow(10.0, std::floor(std::log10(largest)));
  return largest <= decade ? decade : 2 * decade * std::ceil(largest / decade / 2);
}

/// Draws one series, with its corner at `left` and `top`. Its settings are evenly spaced, in their
/// file's order.
std::string svg_panel(Series series, double top_value, double left, double top) {
  constexpr int grid_steps = 4;
  const double first_x = left + 46;
  const double last_x = left + svg_panel_width - 18;
  const double floor_y = top + svg_panel_height - 28;
  const auto y_of = [&](double value) {
    return floor_y - value / top_value * (svg_panel_height - 52);
  };
  std::string svg = svg_label(first_x - 8, top + 13, "name", series.front().name);
  for (int step = 0; step <= grid_steps; ++step) {
    const double value = top_value * step / grid_steps;
    svg += fmt::format("<path class='grid' d='M{:.1f} {:.1f}H{:.1f}'/>\n", first_x - 8, y_of(value),
                       last_x + 8);
    svg += svg_label(first_x - 12, y_of(value) + 4, "y", fmt::format("{:g}", value));
  }
  const double pitch = (last_x - first_x) / std::max(1.0, static_cast<double>(series.size()) - 1);
  std::string line;
  std::string rings;
  double x = first_x;
  for (const PublishedPoint& point : series) {
    svg += svg_label(x, floor_y + 14, "x", point.setting);
    if (point.verdict != Verdict::unchecked) {
      line += fmt::format("{:.1f},{:.1f} ", x, y_of(point.simulated));
    }
    rings += svg_ring(x, y_of(point.published));
    x += pitch;
  }
  return svg + fmt::format("<polyline points='{}'/>\n", trimmed(line)) + rings;
}

}  // namespace

std::string validation_svg(const PublishedGroup& group) {
  const std::vector<Series> all = group.series();
  const auto span_of = [](std::size_t panels, double size) {
    return static_cast<double>(panels) * size;
  };
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}'>\n",
      span_of(svg_panels_across, svg_panel_width),
      svg_heading_height + span_of(ceil_div(all.size(), svg_panels_across), svg_panel_height));
  svg +=
      "<style>text{font:11px sans-serif;fill:#333}.title{font-size:15px}.name{font-weight:bold}"
      ".x{text-anchor:middle}.y{text-anchor:end}.grid{stroke:#ddd}"
      "polyline{fill:none;stroke:#1f6fb2;stroke-width:2}circle{fill:none;stroke:#c2410c;stroke-"
      "width:1.5}"
      "</style>\n<rect width='100%' height='100%' fill='#fff'/>\n";
  const std::string& unit = group.points.front().unit;
  svg += svg_label(12, 22, "title",
                   fmt::format("{}: {}{}, by {}", group.source, group.name,
                               unit.empty() ? "" : " (" + unit + ")", group.varied_key));
  svg += svg_ring(17, 38) + svg_label(26, 42, "key", "published");
  svg += "<polyline points='100,38 122,38'/>\n" + svg_label(128, 42, "key", "simulated");
  for (std::size_t panel = 0; panel < all.size(); ++panel) {
    svg +=
        svg_panel(all[panel], axis_top(group), span_of(panel % svg_panels_across, svg_panel_width),
                  svg_heading_height + span_of(panel / svg_panels_across, svg_panel_height));
  }
  return svg + "</svg>\n";
}

}  // namespace esesim
