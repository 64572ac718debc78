#include "study/check/report_diff.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "report/report_fields.hpp"
#include "report/table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

void diff_counts(const std::string& name, const Json& before, const Json& now,
                 std::vector<FigureChange>& changes) {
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

/// Other tools may save a report's fractions with fewer digits.
bool same_time(double before, double now) { return std::abs(now - before) <= 1e-9 * before; }

std::vector<FigureChange> diff_times(const Json& baseline, const Json& now) {
  std::vector<FigureChange> changes;
  for (const std::string section : {"latency_us", "link"}) {
    each_scalar(report_field(now, section), [&](const std::string& key, const Json& value) {
      const std::string name = section + "." + key;
      const Json& before = report_field(baseline, name);
      if (before.is_null() || !value.is_number()) {
        return;
      }
      if (!before.is_number()) {
        refuse("'{}' is damaged", name);
      }
      if (!same_time(before, value)) {
        changes.push_back({name, before, value});
      }
    });
  }
  return changes;
}

/// A baseline from before `rate` was reported has its whole run's rate compared.
double stream_time_change(const Json& baseline, const Json& now) {
  const bool has_rate = report_field(baseline, "rate.steps_per_s").is_number();
  const auto stream_time = [&](const Json& report) {
    const Json& total = report_field(report, "latency_us.total");
    const Json& streams = report_field(report, "workload.streams");
    if (has_rate) {
      return stream_step_us(report);
    }
    return total.is_number() && streams.is_number() ? total.get<double>() / streams.get<double>()
                                                    : 0;
  };
  const double before = stream_time(baseline);
  const double after = stream_time(now);
  return before == 0 || same_time(before, after) ? 0 : 100 * (after - before) / before;
}

/// The moves of the figures whose names start with `section`, in percent.
std::vector<double> moves_in(const std::vector<FigureChange>& changes, std::string_view section) {
  std::vector<double> moves = {0};
  for (const FigureChange& change : changes) {
    if (change.name.starts_with(section)) {
      moves.push_back(change.percent());
    }
  }
  return moves;
}

double furthest_move(const std::vector<double>& moves) {
  return std::ranges::max(moves, {}, [](double move) { return std::abs(move); });
}

std::string exact_count_text(double count) {
  const double size = std::round(std::abs(count) * 1000) / 1000;
  const std::string whole = with_commas(static_cast<std::uint64_t>(std::min(size, 1e19)));
  const double fraction = size - std::floor(size);
  return (count < 0 ? "-" : "") + whole +
         (fraction > 0 ? fmt::format("{:.3f}", fraction).substr(1) : "");
}

std::vector<std::string> change_cells(const FigureChange& change) {
  if (change.now.is_null()) {
    return {change.name, exact_count_text(change.before), "gone", "", ""};
  }
  const double difference = change.now.get<double>() - change.before.get<double>();
  return {change.name, exact_count_text(change.before), exact_count_text(change.now),
          (difference > 0 ? "+" : "") + exact_count_text(difference),
          change.before == 0 ? "" : fmt::format("{:+.2f}%", change.percent())};
}

}  // namespace

double FigureChange::percent() const {
  return 100 * ((now.is_null() ? 0 : now.get<double>()) - before.get<double>()) /
         before.get<double>();
}

double ReportDiff::cycles_percent() const { return furthest_move(moves_in(counts, "cycles.")); }

double ReportDiff::time_percent() const {
  return furthest_move({furthest_move(moves_in(times, "latency_us.")), stream_time_percent});
}

double ReportDiff::slowdown_percent() const {
  return std::max(std::ranges::max(moves_in(times, "latency_us.")), stream_time_percent);
}

const FigureChange* ReportDiff::first_moved() const {
  for (const char* list : {"states[", "layers["}) {
    for (const FigureChange& change : counts) {
      if (change.name.starts_with(list) && change.name.ends_with("].cycles")) {
        return &change;
      }
    }
  }
  return nullptr;
}

ReportDiff diff_reports(const Json& baseline, const Json& now) {
  // These say how a run was asked for, measured or explained, and are not its result.
  const std::set<std::string> not_results = {"schema_version", "config", "host", "steady_state",
                                             "advice"};
  ReportDiff diff;
  for (const auto& item : baseline.items()) {
    const std::string& name = item.key();
    if (!not_results.contains(name)) {
      diff_counts(name, item.value(), report_field(now, name), diff.counts);
    }
  }
  std::ranges::stable_sort(diff.counts, {}, [](const FigureChange& change) {
    return std::pair(!change.name.starts_with("cycles."),
                     change.name.find('[') != std::string::npos);
  });
  diff.times = diff_times(baseline, now);
  diff.stream_time_percent = stream_time_change(baseline, now);
  diff.no_longer_fits = report_field(now, "cost.fits") == false && baseline.contains("cost") &&
                        report_field(baseline, "cost.fits") != false;
  diff.outputs_changed =
      report_field(baseline, "check.output_hash") != report_field(now, "check.output_hash");
  return diff;
}

std::string diff_text(const ReportDiff& diff, std::size_t most_rows) {
  if (diff.counts.empty() && diff.times.empty()) {
    return {};
  }
  Table table({{"figure", Align::left}, {"old", Align::right}, {"new"}, {"difference"}, {""}});
  for (const FigureChange& change : diff.times) {
    table.add(change_cells(change));
  }
  for (std::size_t row = 0; row < std::min(most_rows, diff.counts.size()); ++row) {
    table.add(change_cells(diff.counts[row]));
  }
  if (diff.counts.size() > most_rows) {
    table.add({fmt::format("and {} more", diff.counts.size() - most_rows)});
  }
  if (const FigureChange* first = diff.first_moved()) {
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
