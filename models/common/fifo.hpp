#pragma once

#include <bit>
#include <vector>

#include "common/link.hpp"

namespace esesim {

/// A FIFO with one writer and one reader. A push, and the room that a pop leaves, show from the
/// next cycle.
template <class T>
class Fifo : public Link {
 public:
  Fifo(const char* name, std::size_t depth)
      : Link(name), depth_(depth), slots_(std::bit_ceil(depth)) {}

  [[nodiscard]] bool full() const { return next_pushed_ - popped_ >= depth_; }
  [[nodiscard]] bool empty() const { return pushed_ == next_popped_; }
  [[nodiscard]] std::size_t level() const { return pushed_ - popped_; }

  /// Returns the next slot for the caller to fill. A slot still has its old contents, so that
  /// vectors in it keep their storage.
  T& push() {
    require(!full(), "a full FIFO was pushed");
    request_update();
    return slots_[next_pushed_++ & (slots_.size() - 1)];
  }
  [[nodiscard]] T& front() {
    require(!empty(), "an empty FIFO was read");
    return slots_[next_popped_ & (slots_.size() - 1)];
  }
  void pop() {
    require(!empty(), "an empty FIFO was popped");
    ++next_popped_;
    request_update();
  }

 private:
  void update() override {
    pushed_ = next_pushed_;
    popped_ = next_popped_;
    wake_sleepers();
  }

  std::size_t depth_;
  std::vector<T> slots_;
  std::size_t pushed_ = 0;
  std::size_t popped_ = 0;
  std::size_t next_pushed_ = 0;
  std::size_t next_popped_ = 0;
};

}  // namespace esesim
