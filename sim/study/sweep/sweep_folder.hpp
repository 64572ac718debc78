#pragma once

#include <map>

#include "run/run.hpp"

namespace esesim {

/// A sweep's `--out` folder, which keeps each finished point's report in points/. A report's name
/// is a hash of its request and of the program, and it lists the hashes of the files that it read,
/// so it is found again only by a run that would give the same result.
class SweepFolder {
 public:
  static constexpr const char* csv_name = "results.csv";
  static constexpr const char* html_name = "report.html";

  explicit SweepFolder(Path path);

  /// Makes the folder and marks it as a sweep's. Refuses if that would replace other files.
  void claim() const;

  [[nodiscard]] const Path& path() const { return path_; }
  /// Of this executable, so every build has its own.
  [[nodiscard]] const std::string& program_hash() const { return program_hash_; }

  /// Where a request's report goes, relative to the folder.
  [[nodiscard]] std::string report_name(const RunRequest& request) const;
  void store(const RunRequest& request, const std::string& report) const;
  /// The stored report, unless it is absent, damaged or made from other files.
  [[nodiscard]] std::optional<Json> find(const RunRequest& request);

  /// A file's hash when it was first asked for; empty if it could not be read.
  const std::string& first_hash(const Path& file);

 private:
  Path path_;
  std::string program_hash_;
  std::map<Path, std::string> hashes_;
};

/// The running executable, even if its file has been replaced since.
inline constexpr const char* own_executable = "/proc/self/exe";

}  // namespace esesim
