#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace esesim {

/// The user's input cannot be used. The message is one line that names the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `action`, and puts `where` in front of any refusal.
template <class Action>
auto at_place(std::string_view where, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    refuse("{}: {}", where, error.what());
  }
}

}  // namespace esesim
