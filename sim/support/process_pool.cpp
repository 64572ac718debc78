#include "support/process_pool.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <list>
#include <vector>

#include "common/types.hpp"
#include "support/error.hpp"
#include "support/files_read.hpp"

namespace esesim {
namespace {

JobResult attempt(const std::function<std::string()>& job) {
  try {
    return {JobResult::Status::ok, job()};
  } catch (const InputError& error) {
    return {JobResult::Status::refused, error.what()};
  } catch (const std::bad_alloc&) {
    return {JobResult::Status::refused, "out of memory"};
  } catch (const std::exception& error) {
    return {JobResult::Status::faulty, error.what()};
  }
}

/// A forked job and the pipe by which it answers. Its exit status is its `JobResult::Status`.
class Child {
 public:
  Child(std::size_t index, const std::function<std::string()>& job) : index_(index) {
    std::array<int, 2> ends{};
    const pid_t parent = getpid();
    std::fflush(nullptr);
    if (pipe(ends.data()) != 0 ||
        (pid_ = fork()) < 0) {  // NOLINT(bugprone-assignment-in-if-condition)
      refuse("cannot start a process: {}", std::strerror(errno));
    }
    if (pid_ == 0) {
      close(ends[0]);
      if (const auto handler = std::signal(SIGTERM, SIG_DFL); handler != SIG_IGN) {
        std::signal(SIGTERM, handler);  // it is how a child is ended, so it cannot stay ignored
      }
      prctl(PR_SET_PDEATHSIG, SIGTERM);
      _exit(getppid() == parent ? answer(ends[1], attempt(job)) : lost);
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
      waitpid(pid_, nullptr, 0);
    }
  }

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] int descriptor() const { return pipe_; }

  /// False once the child has closed the pipe.
  bool read_more() {
    std::array<char, 1U << 16U> chunk;
    const ssize_t count = read(pipe_, chunk.data(), chunk.size());
    text_.append(chunk.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    return count > 0 || (count < 0 && errno == EINTR);
  }

  JobResult finish() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    if (WIFSIGNALED(status)) {
      return {JobResult::Status::faulty,
              fmt::format("the process was ended: {}", strsignal(WTERMSIG(status)))};
    }
    const int code = WEXITSTATUS(status) - first_status;
    if (code < 0 || code > static_cast<int>(JobResult::Status::faulty)) {
      return {JobResult::Status::faulty, "the process ended without a result"};
    }
    return {static_cast<JobResult::Status>(code), std::move(text_)};
  }

 private:
  static constexpr int lost = 1;
  static constexpr int first_status = 64;  // apart from those of libraries that call exit

  static int answer(int descriptor, const JobResult& result) {
    for (std::string_view rest = result.text; !rest.empty();) {
      const ssize_t count = write(descriptor, rest.data(), rest.size());
      if (count < 0) {
        return lost;
      }
      rest.remove_prefix(static_cast<std::size_t>(count));
    }
    return first_status + static_cast<int>(result.status);
  }

  std::size_t index_;
  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string text_;
};

}  // namespace

const std::string& JobResult::value() const {
  if (status == Status::refused) {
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
  std::list<Child> children;
  for (std::size_t next = 0; next < count || !children.empty();) {
    for (; next < count && children.size() < std::max<std::size_t>(parallel, 1); ++next) {
      children.emplace_back(next, [&] { return job(next); });
    }
    std::vector<pollfd> pipes;
    for (const Child& child : children) {
      pipes.push_back({child.descriptor(), POLLIN, 0});
    }
    poll(pipes.data(), pipes.size(), -1);
    auto child = children.begin();
    for (const pollfd& polled : pipes) {
      if (polled.revents == 0 || child->read_more()) {
        ++child;
      } else {
        on_result(child->index(), child->finish());
        child = children.erase(child);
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

}  // namespace esesim
