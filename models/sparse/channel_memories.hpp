#pragma once

#include <array>

#include "common/arrays.hpp"
#include "common/link.hpp"
#include "sparse/accumulators.hpp"
#include "sparse/program.hpp"

namespace esesim::sparse {

/// A channel's vector buffers (an LSTM's x, y, c, m and the values between them), as one address
/// space. A write takes effect at once, but a unit may read it only in a later phase, or when the
/// writer's `progress` has passed it.
class VectorMemory : public Link {
 public:
  VectorMemory(const char* name, std::size_t width) : Link(name), width_(width) {}

  /// Every round starts from zeros.
  void clear(std::size_t elements) { values_.assign(elements * width_, 0); }
  /// An element's values, one for each stream.
  Value* at(std::size_t address) { return values_.data() + address * width_; }

  /// The elements that `stage` has finished for the command with this serial number.
  [[nodiscard]] std::uint32_t progress(std::size_t stage, std::uint64_t serial) const {
    return progress_[stage].serial == static_cast<std::uint32_t>(serial) ? progress_[stage].elements
                                                                         : 0;
  }
  void set_progress(std::size_t stage, std::uint64_t serial, std::uint32_t elements) {
    next_progress_[stage] = {static_cast<std::uint32_t>(serial), elements};
    request_update();
  }

 private:
  struct Progress {
    std::uint32_t serial = 0;
    std::uint32_t elements = 0;
  };
  void update() override {
    for (std::size_t stage = 0; stage < stages; ++stage) {
      progress_[stage] = next_progress_[stage];
    }
  }

  std::size_t width_;
  AlignedVector<Value> values_;
  std::array<Progress, stages> progress_;
  std::array<Progress, stages> next_progress_;
};

/// The PEs' two result buffers. SpMV accumulates into one while Assemble drains the other and
/// leaves it zero; the phase barrier swaps them. The compiler checks that no sum can overflow
/// `accumulator_bits`.
class ResultBuffers : public Link {
 public:
  ResultBuffers(const char* name, std::size_t width) : Link(name), width_(width) {}

  void reserve(std::size_t bank, std::size_t rows) {
    Bank& storage = banks_[bank];
    storage.bounds.resize(std::max(storage.bounds.size(), rows));
    storage.wide.resize(storage.bounds.size() * width_);
    storage.narrow.resize(width_ > 1 ? storage.wide.size() : 0);
    storage.sums = {width_, storage.wide.data(), storage.narrow.data(), storage.bounds.data()};
  }
  [[nodiscard]] const Sums& sums(std::size_t bank) { return banks_[bank].sums; }
  [[nodiscard]] std::int64_t sum(std::size_t bank, std::size_t row, std::size_t stream = 0) const {
    const Bank& storage = banks_[bank];
    if (row >= storage.bounds.size()) {
      return 0;
    }
    const std::size_t index = row * width_ + stream;
    return storage.wide[index] + (width_ > 1 ? storage.narrow[index] : 0);
  }

 private:
  struct Bank {
    Sums sums;
    AlignedVector<std::int64_t> wide;
    AlignedVector<std::int32_t> narrow;
    std::vector<std::uint32_t> bounds;
  };

  std::size_t width_;
  std::array<Bank, 2> banks_;
};

}  // namespace esesim::sparse
