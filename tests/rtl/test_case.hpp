#pragma once

#include "rtl/probed_channel.hpp"

namespace esesim::test {

/// How often a mock source delivers: in a share of the cycles, but for occasional long pauses.
struct Pace {
  float share = 1;
  float pauses = 0;  ///< the chance that a pause starts in a cycle
};

/// The unit that a planted fault holds up for one cycle.
enum class Fault : std::uint8_t { none, act_queue, ptr_read, spmat_read, spmv };

struct TestProduct {
  TestMatrix matrix;
  std::vector<std::vector<Value>> vectors;  ///< one for each stream
};

/// Products that run one after another, and how their data arrives.
struct TestCase {
  RtlSize size;
  sparse::Setup setup;
  std::vector<TestProduct> products = {};
  std::uint64_t seed = 0;
  bool preloaded = true;  ///< all pointers and entries are there before the first product
  Pace pointers = {};
  Pace entries = {};
  Pace activations = {};  ///< only with zero skipping

  Fault systemc_fault = Fault::none;
  Fault verilog_fault = Fault::none;
  Cycle fault_cycle = 0;  ///< from the start of the first product

  [[nodiscard]] std::size_t streams() const { return products.at(0).vectors.size(); }
};

enum class Traffic : std::uint8_t {
  on_hand,
  late,      ///< pointers and entries trickle through small buffers
  gaps,      ///< zeros are skipped, and the rest come at odd times
  late_gaps  ///< as in both of those
};

/// A product for each pattern, with random weights and vectors. Streams fold into one SystemC
/// channel, so there can be several only if no zeros are skipped.
TestCase make_case(const RtlSize& size, std::vector<SparseMatrix> patterns, Traffic traffic,
                   std::size_t streams, std::uint64_t seed);

/// One or two matrices of a random shape and kind, with all else drawn from the seed too.
TestCase random_case(const RtlSize& size, std::uint64_t seed);

}  // namespace esesim::test
