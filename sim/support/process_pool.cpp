#include "support/process_pool.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>
#include <map>

#include "common/types.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/scratch_file.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

// A child's exit status says how its job ended. These stand apart from the statuses of libraries
// that call `exit`.
constexpr int exit_ok = 64;
constexpr int exit_refused = 65;
constexpr int exit_no_room = 66;
constexpr int exit_faulty = 67;
constexpr int exit_lost = 1;
constexpr int exit_cannot_start = 127;

/// A forked process, and the pipe by which it answers. It is ended if it is dropped while it runs.
class Child {
 public:
  /// `body` runs in the child. It is given the pipe to write to, and returns the exit status.
  explicit Child(const std::function<int(int pipe)>& body) {
    std::array<int, 2> ends{};
    const pid_t parent = getpid();
    std::fflush(nullptr);
    pid_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
    if (pid_ < 0) {
      refuse("cannot start a process: {}", std::strerror(errno));
    }
    if (pid_ == 0) {
      close(ends[0]);
      if (const auto handler = std::signal(SIGTERM, SIG_DFL); handler != SIG_IGN) {
        std::signal(SIGTERM, handler);  // it is how a child is ended, so it cannot stay ignored
      }
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      _exit(getppid() == parent ? body(ends[1]) : exit_lost);
    }
    close(ends[1]);
    pipe_ = ends[0];
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    close(pipe_);
    if (pid_ > 0) {
      kill(pid_, SIGTERM);
      wait();
    }
  }

  [[nodiscard]] int descriptor() const { return pipe_; }
  /// What the child has written so far.
  [[nodiscard]] const std::string& text() const { return text_; }

  /// Reads what has come, and returns false once the child has closed the pipe.
  bool read_more() {
    std::array<char, 1U << 16U> chunk;
    const ssize_t count = read(pipe_, chunk.data(), chunk.size());
    text_.append(chunk.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    return count > 0 || (count < 0 && errno == EINTR);
  }

  /// Waits for the child's end, and returns its status as `waitpid` encodes it.
  int wait() {
    int status = 0;
    waitpid(pid_, &status, 0);
    pid_ = 0;
    return status;
  }

 private:
  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string text_;
};

/// In the child: runs a job, writes its text or its reason to the pipe, and gives the exit status.
int answer_job(int pipe, const std::function<std::string()>& job) {
  const auto answer = [&](const std::string& text, int status) {
    std::FILE* stream = fdopen(pipe, "w");
    const bool written = std::fwrite(text.data(), 1, text.size(), stream) == text.size();
    return written && std::fflush(stream) == 0 ? status : exit_lost;
  };
  try {
    return answer(job(), exit_ok);
  } catch (const ScratchError& error) {
    return answer(error.what(), exit_no_room);
  } catch (const InputError& error) {
    return answer(error.what(), exit_refused);
  } catch (const std::bad_alloc&) {
    return answer("out of memory", exit_refused);
  } catch (const std::exception& error) {
    return answer(error.what(), exit_faulty);
  }
}

/// In the parent: how the job of a child that has closed its pipe ended.
JobResult result_of_job(Child& child) {
  using enum JobResult::Status;
  const int status = child.wait();
  if (WIFSIGNALED(status)) {
    return {faulty, fmt::format("the process was ended: {}", strsignal(WTERMSIG(status)))};
  }
  if (WEXITSTATUS(status) < exit_ok || WEXITSTATUS(status) > exit_faulty) {
    return {faulty, "the process ended without a result"};
  }
  return {static_cast<JobResult::Status>(WEXITSTATUS(status) - exit_ok), child.text()};
}

}  // namespace

const std::string& JobResult::value() const {
  if (refused()) {
    throw InputError(text);
  }
  if (status == Status::faulty) {
    throw SimulationFault(text);
  }
  return text;
}

void run_jobs(std::size_t count, std::size_t parallel,
              const std::function<std::string(std::size_t)>& job,
              const std::function<void(std::size_t, JobResult)>& on_result) {
  share_files_read();
  std::map<std::size_t, Child> children;  // by the index of their job
  for (std::size_t next = 0; next < count || !children.empty();) {
    for (; next < count && children.size() < std::max<std::size_t>(parallel, 1); ++next) {
      children.emplace(next, [&](int pipe) { return answer_job(pipe, [&] { return job(next); }); });
    }
    std::vector<pollfd> pipes;
    pipes.reserve(children.size());
    for (const auto& [index, child] : children) {
      pipes.push_back({child.descriptor(), POLLIN, 0});
    }
    poll(pipes.data(), pipes.size(), -1);
    auto entry = children.begin();
    for (const pollfd& polled : pipes) {
      if (polled.revents == 0 || entry->second.read_more()) {
        ++entry;
      } else {
        on_result(entry->first, result_of_job(entry->second));
        entry = children.erase(entry);
      }
    }
  }
}

JobResult run_isolated(const std::function<std::string()>& job) {
  JobResult outcome;
  run_jobs(
      1, 1, [&](std::size_t) { return job(); },
      [&](std::size_t, JobResult result) { outcome = std::move(result); });
  return outcome;
}

std::size_t available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0
             ? static_cast<std::size_t>(CPU_COUNT(&cores))
             : 1;
}

double process_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

JobResult run_program(std::vector<std::string> words, std::string_view hidden_prefix) {
  std::vector<char*> arguments(words.size() + 1);  // both lists end with a null
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (hidden_prefix.empty() || !std::string_view(*variable).starts_with(hidden_prefix)) {
      variables.push_back(*variable);
    }
  }
  variables.push_back(nullptr);

  Child child([&](int pipe) {
    dup2(pipe, STDOUT_FILENO);
    dup2(pipe, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    execvpe(arguments[0], arguments.data(), variables.data());
    std::fputs(std::strerror(errno), stderr);
    return exit_cannot_start;
  });
  while (child.read_more()) {
  }
  const int status = child.wait();
  if (WEXITSTATUS(status) == exit_cannot_start) {
    refuse("cannot start {}: {}", words[0], trimmed(child.text()));
  }
  return {status == 0 ? JobResult::Status::ok : JobResult::Status::faulty, child.text()};
}

}  // namespace esesim
