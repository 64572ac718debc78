#pragma once

#include <functional>
#include <span>

#include "common/types.hpp"

namespace esesim {

/// One line of a memory trace: an access to the aligned 64 bytes that hold `address`.
struct TraceRequest {
  static constexpr Address bytes = 64;

  Address address = 0;
  bool write = false;
  bool relative = false;      ///< whether `time_ps` counts from the previous request's acceptance
  std::uint64_t time_ps = 0;  ///< it is not offered before this
};

/// Fills the start of a batch with a trace's next requests, and returns how many: 0 at the end.
using RequestSource = std::function<std::size_t(std::span<TraceRequest>)>;

}  // namespace esesim
