#include "study/check/report_diff.hpp"

#include <algorithm>
#include <cmath>

#include "report/report_fields.hpp"
#include "report/table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

void diff_counts(const std::string& name, const Json& before, const Json& now,
                 std::vector<CountChange>& changes) {
  static const Json gone;
  const bool counted = now.is_number_integer() || name == "cycles.per_step";
  const bool same_kind = counted ? before.is_number() : before.type() == now.type();
  // An estimate that was not modelled then may be now.
  if ((counted || now.is_structured()) && !same_kind &&
      !(before.is_null() && name.starts_with("cost"))) {
    refuse("'{}' is damaged", name);
  }
  if (before.is_object()) {
    for (const auto& item : before.items()) {
      diff_counts(name + "." + item.key(), item.value(),
                  now.contains(item.key()) ? now[item.key()] : gone, changes);
    }
  } else if (before.is_array()) {
    const std::size_t length = now.is_array() ? now.size() : 0;
    diff_counts(name + ".length", before.size(), length, changes);
    for (std::size_t index = 0; index < std::min(before.size(), length); ++index) {
      const std::string label =
          now[index].contains("name") ? field_text(now[index], "name") : std::to_string(index);
      diff_counts(fmt::format("{}[{}]", name, label), before[index], now[index], changes);
    }
  } else if (counted ? before.is_number() && before != now
                     : before.is_number_integer() && !now.is_number()) {
    changes.push_back({name, before, counted ? now : gone});
  }
}

std::string exact_count_text(double count) {
  const double size = std::abs(count);
  const std::string whole = with_commas(static_cast<std::uint64_t>(std::min(size, 1e19)));
  const double fraction = std::min(size - std::floor(size), 0.999);
  return (count < 0 ? "-" : "") + whole +
         (fraction > 0 ? fmt::format("{:.3f}", fraction).substr(1) : "");
}

std::vector<std::string> change_cells(const CountChange& change) {
  if (change.now.is_null()) {
    return {change.name, exact_count_text(change.before), "gone", "", ""};
  }
  const double difference = change.now.get<double>() - change.before.get<double>();
  return {change.name, exact_count_text(change.before), exact_count_text(change.now),
          (difference > 0 ? "+" : "") + exact_count_text(difference),
          change.before == 0 ? "" : fmt::format("{:+.2f}%", change.percent())};
}

}  // namespace

double CountChange::percent() const {
  return 100 * ((now.is_null() ? 0 : now.get<double>()) - before.get<double>()) /
         before.get<double>();
}

double ReportDiff::latency_percent() const {
  double furthest = 0;
  for (const CountChange& change : counts) {
    if ((change.name == "cycles.total" || change.name == "cycles.per_step") &&
        std::abs(change.percent()) > std::abs(furthest)) {
      furthest = change.percent();
    }
  }
  return furthest;
}

const CountChange* ReportDiff::first_moved() const {
  for (const char* list : {"states[", "layers["}) {
    for (const CountChange& change : counts) {
      if (change.name.starts_with(list) && change.name.ends_with("].cycles")) {
        return &change;
      }
    }
  }
  return nullptr;
}

ReportDiff diff_reports(const Json& baseline, const Json& now) {
  ReportDiff diff;
  for (const auto& item : baseline.items()) {
    const std::string& name = item.key();
    if (name != "config" && name != "host" && name != "schema_version") {
      diff_counts(name, item.value(), report_field(now, name), diff.counts);
    }
  }
  std::ranges::stable_sort(diff.counts, {}, [](const CountChange& change) {
    return std::pair(!change.name.starts_with("cycles."),
                     change.name.find('[') != std::string::npos);
  });
  diff.outputs_changed =
      report_field(baseline, "check.output_hash") != report_field(now, "check.output_hash");
  return diff;
}

std::string diff_text(const ReportDiff& diff, std::size_t most_rows) {
  if (diff.counts.empty()) {
    return {};
  }
  Table table({{"count", Align::left}, {"old", Align::right}, {"new"}, {"difference"}, {""}});
  for (std::size_t row = 0; row < std::min(most_rows, diff.counts.size()); ++row) {
    table.add(change_cells(diff.counts[row]));
  }
  if (diff.counts.size() > most_rows) {
    table.add({fmt::format("and {} more", diff.counts.size() - most_rows)});
  }
  if (const CountChange* first = diff.first_moved()) {
    const std::vector<std::string> cells = change_cells(*first);
    const std::string& name = first->name;
    const std::size_t start = name.find('[') + 1;
    table.add(
        {fmt::format("The first {} that moved is {}: {} to {} cycles ({})",
                     name.starts_with("states") ? "state" : "layer",
                     name.substr(start, name.rfind(']') - start), cells[1], cells[2], cells[3])});
  }
  return table.text(2);
}

}  // namespace esesim
