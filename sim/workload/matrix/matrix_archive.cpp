#include <vector>

#include "support/error.hpp"
#include "support/line_reader.hpp"
#include "support/packed_file.hpp"
#include "support/text.hpp"
#include "workload/matrix/matrix_files.hpp"
#include "workload/readers.hpp"

namespace esesim {

std::string find_matrix_member(const Path& path) {
  PackedFile archive(path, most_matrix_file_bytes);
  std::vector<std::string> matrices;
  Path other;
  while (const std::optional<std::string> name = archive.next_member()) {
    const Path member = *name;
    const std::string extension = lower_case(member.extension().string());
    if (member.filename().string().starts_with("._")) {  // macOS keeps a file's attributes there
      continue;
    }
    if (extension != ".mtx" && extension != ".mm" && extension != ".smtx") {
      other = other.empty() ? member : other;
    } else if (member.stem() == member.parent_path().filename()) {
      return *name;
    } else {
      matrices.push_back(*name);
    }
  }
  if (matrices.empty()) {
    at_place(path.string(), [&] { refuse_foreign_format(other); });
    refuse("{} is not an archive with a .mtx or .smtx file in it", path.string());
  }
  if (matrices.size() > 1) {
    refuse("{} holds {} matrices ({}); unpack the one that you want", path.string(),
           matrices.size(), excerpt(join(matrices, ", ")));
  }
  return matrices[0];
}

}  // namespace esesim
