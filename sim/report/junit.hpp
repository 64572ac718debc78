#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace esesim {

struct JunitCase {
  /// A failure is a test that ran and said no; an error is one that could not run.
  enum class Result : std::uint8_t { passed, failure, error };

  std::string name;
  Result result = Result::passed;
  std::string message;  ///< one line
  std::string details;
  double seconds = 0;
};

/// One test suite in the JUnit XML that Jenkins, GitLab and GitHub actions read.
std::string junit_xml(const std::string& suite, const std::vector<JunitCase>& cases);

}  // namespace esesim
