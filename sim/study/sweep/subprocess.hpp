#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace esesim {

struct ProgramResult {
  bool succeeded = false;
  std::string output;  ///< standard output and standard error together
};

/// Runs a program from the path to its end, with no shell between. Refuses if it cannot start.
/// It does not see the environment variables whose names start with `hidden_prefix`, if one is
/// given.
ProgramResult run_program(std::vector<std::string> words, std::string_view hidden_prefix = {});

/// While this lives, Ctrl-C, SIGTERM, SIGHUP and a closed pipe are only noted, so that the caller
/// can clean up. Then they take their usual course.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

  /// Sleeps for this long, or until a signal comes; false if one has.
  static bool sleep(int milliseconds);

 private:
  std::vector<std::pair<int, void (*)(int)>> earlier_;
};

}  // namespace esesim
