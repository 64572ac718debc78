#include <fmt/core.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace esesim::test {

TEST_CASE("the .deb holds the program and its manuals, and another project can build against it") {
  if (!all_tests()) {
    return;
  }
  const Sandbox box;
  const Outcome outcome = box.shell(fmt::format(R"(set -e
    cpack --config {}/CPackConfig.cmake -B . >&2
    dpkg-deb --field esesim_*.deb Depends
    dpkg-deb --extract esesim_*.deb root
    root/usr/bin/esesim --version
    test -s root/usr/share/man/man1/esesim.1
    test -s root/usr/share/bash-completion/completions/esesim
    cmake -S root/usr/share/doc/esesim/docs/embedding -B example -G Ninja -DCMAKE_PREFIX_PATH="$PWD/root/usr" >&2
    cmake --build example >&2
    example/platform)",
                                                shell_word(program_path().parent_path())));
  INFO(outcome.out << outcome.err);
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.out, "libsystemc"));
  CHECK(contains(outcome.out, "cycles; the outputs are the reference's"));
}

TEST_CASE("a build of the program alone can be installed") {
  const Outcome outcome = Sandbox().shell(fmt::format(R"(set -e
    cmake --install {} --prefix "$PWD/root" >&2
    root/bin/esesim --man | cmp - root/share/man/man1/esesim.1
    root/bin/esesim --completion | cmp - root/share/bash-completion/completions/esesim)",
                                                      shell_word(program_path().parent_path())));
  INFO(outcome.out << outcome.err);
  CHECK(outcome.status == 0);
}

TEST_CASE("the embedding example of 0.1.0 builds against the installed package, and runs") {
  const Outcome outcome = Sandbox().shell(fmt::format(
      R"(set -e
    cmake --install {} --prefix "$PWD/root" >&2
    cmake -S {} -B example -G Ninja -DCMAKE_PREFIX_PATH="$PWD/root" >&2
    cmake --build example >&2
    example/platform)",
      shell_word(program_path().parent_path()),
      shell_word(source_folder() / "tests/release/stored/0.1.0/embedding")));
  INFO(outcome.out << outcome.err);
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.out, "cycles; the outputs are the reference's"));
}

TEST_CASE("each public header compiles alone once it is installed, and the tool's own stay out") {
  const Sandbox box;
  box.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
    project(headers CXX)
    find_package(esesim REQUIRED)
    file(STRINGS public_headers.txt headers REGEX "^[^#]")
    foreach(header IN LISTS headers)
      file(WRITE ${PROJECT_BINARY_DIR}/${header}.cpp "#include <${header}>\n")
      list(APPEND sources ${PROJECT_BINARY_DIR}/${header}.cpp)
    endforeach()
    add_library(alone OBJECT ${sources})
    target_link_libraries(alone PRIVATE esesim::compiler))");
  const Outcome outcome = box.shell(fmt::format(
      R"(set -e
    cmake --install {} --prefix "$PWD/root" >&2
    cp {} .
    cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$PWD/root" >&2
    cmake --build build --parallel 1 >&2
    find root/include/esesim -type f -printf '%P\n')",
      shell_word(program_path().parent_path()),
      shell_word(source_folder() / "sim/package/public_headers.txt")));
  INFO(outcome.out << outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(contains(outcome.out, "compile/memory_image.hpp\n"));  // which only others include
  for (const char* folder : {"cli/", "study/", "report/", "run/", "netlist/", "onnx/"}) {
    CHECK_FALSE(contains(outcome.out, folder));
  }
}

TEST_CASE("the shell completes commands, options, presets and keys") {
  const auto [words, expected] =
      GENERATE(table<std::string, std::string>({{"sw", "sweep"},
                                                {"run --no-f", "--no-fold"},
                                                {"run ei", "eie"},
                                                {"run -w ese-n", "ese-network"},
                                                {"sweep --vary fifo_d", "fifo_depth="}}));
  const std::string script =
      "source <(esesim --completion); COMP_WORDS=(esesim " + words +
      "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _esesim; echo -n ${COMPREPLY[*]}";
  CHECK(Sandbox().shell(script).out == expected);
}

TEST_CASE("the man page has every command, option and key") {
  const std::string page = Sandbox().esesim("--man").out;
  for (const char* part : {".SS esesim sweep", R"(\-\-timing\-only)", "memory.port_bits"}) {
    CHECK(contains(page, part));
  }
}

}  // namespace esesim::test
