#pragma once

#include <map>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace esesim::test {

/// A workload that runs in a few milliseconds.
inline const std::string tiny_lstm =
    "layers:\n  - {type: lstm, name: rnn, inputs: 24, cells: 32, density: 0.3}\n";

/// A sandbox that has `tiny_lstm` as w.yaml.
struct StudyBox : Sandbox {
  StudyBox() { write("w.yaml", tiny_lstm); }
};

using CsvRow = std::map<std::string, std::string>;

/// Reads RFC 4180. Every row must be as long as the header.
std::vector<CsvRow> parse_csv(const std::string& text);
/// The rows of a sweep's results.csv, without the columns that may differ between two runs.
std::vector<CsvRow> sweep_rows(const Sandbox& box, const std::string& folder);
std::vector<std::string> column_of(const std::vector<CsvRow>& rows, const std::string& name);

/// The program must end with `status`. Gives what it printed, with each run of blanks as one space.
std::string printed(const Sandbox& box, const std::string& arguments, int status);

}  // namespace esesim::test
