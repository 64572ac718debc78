#include "support/sandbox.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "support/catch.hpp"
#include "support/numpy.hpp"

namespace esesim::test {

namespace fs = std::filesystem;

Sandbox::Sandbox() {
  std::string pattern = fs::temp_directory_path() / "esesim-test-XXXXXX";
  root_ = fs::canonical(mkdtemp(pattern.data()));
  fs::create_directory(root_ / "work");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

void Sandbox::write(const std::string& name, std::string_view bytes) const {
  fs::create_directories(path(name).parent_path());
  write_file(path(name), bytes);
}

void Sandbox::write_arrays(const std::string& name, const Arrays& arrays) const {
  fs::create_directories(path(name).parent_path());
  OutputFile file(path(name));
  esesim::write_arrays(file, arrays);
  file.commit();
}

std::string Sandbox::read(const std::string& name) const {
  return read_file(path(name), UINT64_MAX);
}

Array Sandbox::read_array(const std::string& name) const { return read_npy(path(name)); }

Outcome Sandbox::shell(const std::string& script) const {
  write_file(root_ / "script", script);
  const std::string line =
      fmt::format("cd {} && PATH={}:$PATH bash ../script >../out 2>../err </dev/null",
                  shell_word(path()), shell_word(program_path().parent_path()));
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read("../out"),
          read("../err")};
}

Outcome Sandbox::esesim(const std::string& arguments) const { return shell("esesim " + arguments); }

Json Sandbox::report(const std::string& arguments) const {
  const Outcome outcome = esesim(arguments + " --json -");
  INFO(arguments << "\n" << outcome.err);
  REQUIRE(outcome.status == 0);
  return Json::parse(outcome.out);
}

void Sandbox::check_refused(const std::string& arguments,
                            const std::vector<std::string>& words) const {
  const Outcome outcome = esesim(arguments);
  INFO(arguments << "\n" << outcome.err);
  CHECK(outcome.status == 2);
  CHECK(outcome.out.empty());
  CHECK(std::ranges::count(outcome.err, '\n') == 1);
  for (const std::string& word : words) {
    CHECK(contains(outcome.err, word));
  }
}

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? "'\\''" : std::string(1, letter);
  }
  return word + "'";
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

float largest_difference(const Array& a, const Array& b) {
  REQUIRE(a.shape == b.shape);
  float largest = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    if (std::isnan(a.values[i]) != std::isnan(b.values[i])) {
      return INFINITY;
    }
    largest = std::max(largest, std::abs(a.values[i] - b.values[i]));
  }
  return largest;
}

}  // namespace esesim::test
