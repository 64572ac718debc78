#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace esesim::test {

/// A VCD file, read as IEEE 1364 defines it. Whatever else it holds makes the constructor throw.
class Dump {
 public:
  using Values = std::vector<std::int64_t>;
  struct Change {
    std::uint64_t time;
    std::uint64_t value;
  };
  struct Signal {
    unsigned bits = 0;
    std::vector<Change> changes;
  };

  explicit Dump(const std::string& text);

  /// The value at each rising edge of the clock.
  [[nodiscard]] Values cycles(const std::string& path) const;
  [[nodiscard]] Values signed_cycles(const std::string& path) const;
  [[nodiscard]] std::uint64_t at(const std::string& path, std::uint64_t time) const;

  std::map<std::string, Signal> signals;  ///< by path, less a leading "accelerator."
  std::vector<std::uint64_t> edges;
  std::uint64_t end_time = 0;

 private:
  class Words;
  std::map<std::string, Signal*, std::less<>> read_header(Words& words);
};

}  // namespace esesim::test
