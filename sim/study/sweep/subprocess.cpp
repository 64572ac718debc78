#include "study/sweep/subprocess.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "support/error.hpp"

namespace esesim {
namespace {

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables)
volatile std::sig_atomic_t deferred_signal = 0;

void defer_signal(int number) { deferred_signal = number; }

}  // namespace

ProgramResult run_program(std::vector<std::string> words, std::string_view hidden_prefix) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) {
    arguments.push_back(word.data());
  }
  arguments.push_back(nullptr);
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (hidden_prefix.empty() || !std::string_view(*variable).starts_with(hidden_prefix)) {
      variables.push_back(*variable);
    }
  }
  variables.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    refuse("cannot start {}: {}", words[0], std::strerror(errno));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  ProgramResult result;
  std::array<char, 4096> chunk{};
  for (ssize_t count = 0; (count = read(ends[0], chunk.data(), chunk.size())) > 0;) {
    result.output.append(chunk.data(), static_cast<std::size_t>(count));
  }
  close(ends[0]);
  if (error != 0) {
    refuse("cannot start {}: {}", words[0], std::strerror(error));
  }
  int status = 0;
  result.succeeded = waitpid(child, &status, 0) == child && status == 0;
  return result;
}

DeferredSignals::DeferredSignals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    earlier_.emplace_back(number, std::signal(number, defer_signal));
    if (earlier_.back().second == SIG_IGN) {  // as under nohup
      std::signal(number, SIG_IGN);
    }
  }
}

DeferredSignals::~DeferredSignals() {
  for (const auto& [number, handler] : earlier_) {
    std::signal(number, handler);
  }
  if (deferred_signal != 0) {
    std::raise(deferred_signal);
  }
}

bool DeferredSignals::sleep(int milliseconds) {
  if (deferred_signal == 0) {
    poll(nullptr, 0, milliseconds);
  }
  return deferred_signal == 0;
}

}  // namespace esesim
