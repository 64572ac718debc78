#pragma once

#include <string>

namespace esesim::test {

/// The start of a shell line that limits time or memory, as `ulimit` takes them. It is empty under
/// AddressSanitizer, which reserves terabytes and is several times slower.
inline std::string capped([[maybe_unused]] const std::string& limits) {
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define ESESIM_SANITIZED
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(ESESIM_SANITIZED)
  return "";
#else
  return "ulimit " + limits + "; ";
#endif
}

}  // namespace esesim::test
