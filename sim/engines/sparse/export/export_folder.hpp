#pragma once

#include <set>
#include <string>
#include <vector>

#include "support/json_fwd.hpp"
#include "support/output_file.hpp"

namespace esesim {

/// The folder of an export. Files are written aside and take their places only when all are whole.
/// An earlier export's manifest says which files may be replaced or removed; no other is touched,
/// and nor is one that this export has read.
class ExportFolder {
 public:
  explicit ExportFolder(Path folder);
  ExportFolder(const ExportFolder&) = delete;
  ExportFolder& operator=(const ExportFolder&) = delete;
  ~ExportFolder();

  /// Where to write the file that will be `name` within the folder.
  Path add(const std::string& name);
  void write(const std::string& name, std::string_view bytes);
  /// Adds the list of files to the manifest, and puts everything in place. Returns their number.
  std::size_t commit(Json manifest);

 private:
  void read_earlier_manifest();
  void check_replaceable(const std::string& name) const;

  DeferredSignals signals_;  ///< An interrupted export cleans up before it ends.
  Path folder_;
  Path staging_;
  std::set<std::string> earlier_;
  std::vector<std::string> names_;
  bool made_folder_ = false;
};

/// `index` and a user's name as one harmless file name.
std::string export_file_name(std::size_t index, std::string_view name);

}  // namespace esesim
