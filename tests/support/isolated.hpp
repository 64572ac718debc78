#pragma once

#include "support/json.hpp"
#include "support/process_pool.hpp"

namespace esesim::test {

/// Runs something that elaborates SystemC in a process of its own, and brings back what it found.
/// Assert on that, not inside `simulate`.
inline Json isolated(const std::function<Json()>& simulate) {
  return Json::parse(run_isolated([&] { return simulate().dump(); }).value());
}

}  // namespace esesim::test
