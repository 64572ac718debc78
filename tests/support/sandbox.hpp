#pragma once

#include <string>
#include <vector>

#include "support/array.hpp"
#include "support/json.hpp"
#include "support/locations.hpp"

namespace esesim::test {

struct Outcome {
  int status = 0;  ///< 128 and more for a signal
  std::string out;
  std::string err;
};

/// An empty folder, removed afterwards, in which to use the program as users do.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox();

  [[nodiscard]] Path path(const std::string& name = ".") const { return root_ / "work" / name; }
  /// Writing a file makes the folders that it needs.
  void write(const std::string& name, std::string_view bytes) const;
  /// The name's extension chooses the format. A `.npy` holds the only array of `arrays`.
  void write_arrays(const std::string& name, const Arrays& arrays) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] Array read_array(const std::string& name) const;

  /// Runs a shell script, with `esesim` on its path.
  Outcome shell(const std::string& script) const;  // NOLINT(modernize-use-nodiscard)
  /// Runs `esesim` with `arguments`, which the shell splits.
  Outcome esesim(const std::string& arguments) const;  // NOLINT(modernize-use-nodiscard)
  /// Runs `esesim` with `--json -` added, and returns the report. The command must succeed.
  Json report(const std::string& arguments) const;  // NOLINT(modernize-use-nodiscard)
  /// The command must end with status 2 and one line that holds every one of `words`.
  void check_refused(const std::string& arguments, const std::vector<std::string>& words) const;

 private:
  Path root_;
};

/// Quotes `text` as one word for the shell.
std::string shell_word(const std::string& text);
bool contains(std::string_view text, std::string_view part);
/// The largest absolute difference between arrays, which must have one shape.
float largest_difference(const Array& a, const Array& b);

}  // namespace esesim::test
