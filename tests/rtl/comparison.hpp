#pragma once

#include "rtl/lockstep.hpp"
#include "rtl/systemc_channel.hpp"

namespace esesim::test {

/// Compares the two sides after each cycle.
class Comparison {
 public:
  /// `verilog` has a channel for each stream.
  Comparison(const TestCase& test, const SystemcChannel& systemc,
             const std::vector<std::unique_ptr<ProbedChannel>>& verilog);

  void begin_product(std::size_t bank, std::size_t rows);
  /// Returns the first difference, or an empty string. `finished` is whether SpMV reached the
  /// barrier in this cycle.
  std::string check(bool finished);
  [[nodiscard]] std::map<std::string, std::uint64_t> seen() const;

 private:
  struct Signal {
    std::string name;
    std::function<std::int64_t()> systemc;
    std::vector<const std::uint64_t*> verilog;  ///< of each stream that should show the same
    std::uint64_t high_cycles = 0;
  };

  std::string check_sums();

  const SystemcChannel& systemc_;
  const std::vector<std::unique_ptr<ProbedChannel>>& verilog_;
  std::size_t pes_;
  std::vector<Signal> signals_;
  bool finished_ = false;
  std::size_t bank_ = 0;
  std::vector<std::vector<std::int64_t>> verilog_sums_;  ///< [stream][row], followed write by write
  Cycle cycles_ = 0;
  std::array<std::uint64_t, sparse::pe_states> states_ = {};
};

}  // namespace esesim::test
