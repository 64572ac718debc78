#pragma once

#include <array>

#include "common/aligned.hpp"
#include "common/link.hpp"
#include "sparse/program.hpp"

namespace esesim::sparse {

/// A channel's vector buffers (x, y, c, m and the values between), as one address space. Data is
/// stored at once; it may be read in a later phase, or once its writer's progress shows it.
class VectorMemory : public Link {
 public:
  VectorMemory(const char* name, std::size_t width) : Link(name), width_(width) {}

  /// Every round starts from zeros.
  void clear(std::size_t elements) { values_.assign(elements * width_, 0); }
  /// An element's values, one for each stream.
  Value* at(std::size_t address) { return values_.data() + address * width_; }

  /// Elements that `stage` has finished in this phase.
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
/// leaves it zero; the phase barrier swaps them. The compiler sees that 48 bits are enough.
class ResultBuffers : public Link {
 public:
  ResultBuffers(const char* name, std::size_t width) : Link(name), width_(width) {}

  void reserve(std::size_t bank, std::size_t rows) {
    banks_[bank].resize(std::max(banks_[bank].size(), rows * width_));
  }
  std::int64_t* at(std::size_t bank, std::size_t row) { return banks_[bank].data() + row * width_; }
  /// Of the first stream.
  [[nodiscard]] std::int64_t sum(std::size_t bank, std::size_t row) const {
    return row * width_ < banks_[bank].size() ? banks_[bank][row * width_] : 0;
  }

 private:
  std::size_t width_;
  std::array<AlignedVector<std::int64_t>, 2> banks_;
};

}  // namespace esesim::sparse
