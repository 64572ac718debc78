#pragma once

#include <memory>
#include <optional>

#include "rtl/test_matrix.hpp"

namespace esesim::test {

/// What the Verilog channel's inputs carry in one cycle.
struct ChannelInputs {
  struct Row {
    const TestMatrix* matrix = nullptr;  ///< null: nothing is written
    std::size_t index = 0;
  };
  struct Activation {
    std::uint32_t column = 0;
    Value value = 0;
    bool last = false;
    bool none = false;
  };
  Row pointers;
  Row entries;
  bool start = false;
  std::optional<Activation> activation;
  int hold = 0;  ///< a `Fault`: the unit to hold up in this cycle
};

/// The Verilog channel in benches/probed_channel.sv, in any of the sizes that were built.
class ProbedChannel {
 public:
  static constexpr unsigned pointer_bits = 14;
  static constexpr std::size_t max_blocks = 32;

  virtual ~ProbedChannel() = default;

  /// Sets up a product that starts at these rows of the RAMs. No other may be running.
  virtual void prepare(const TestMatrix& matrix, std::size_t pointer_origin,
                       std::size_t entry_origin) = 0;
  /// Runs one cycle, and says whether the activation was taken.
  virtual bool step(const ChannelInputs& inputs) = 0;
  /// Reads the sums through the drain port, once a product has ended.
  virtual std::vector<std::int64_t> drain(std::size_t rows) = 0;

  [[nodiscard]] virtual const std::uint64_t* channel_probes() const = 0;
  [[nodiscard]] virtual const std::uint64_t* pe_probes(std::size_t pe) const = 0;
};

/// One set of the Verilog's parameters.
struct RtlSize {
  sparse::Params params;
  std::unique_ptr<ProbedChannel> (*make)(const sparse::Params&) = nullptr;
};

/// The sizes that were built, which CMakeLists.txt lists.
std::vector<RtlSize> rtl_sizes();

}  // namespace esesim::test
