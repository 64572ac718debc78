#pragma once

#include <map>
#include <memory>
#include <string>

#include "support/npy.hpp"
#include "support/output_file.hpp"

struct zip;

namespace esesim {

/// A NumPy `.npz` archive, stored or compressed. Arrays are read one at a time, on request.
class NpzFile {
 public:
  explicit NpzFile(Path path);

  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] Shape shape(const std::string& name) const;
  [[nodiscard]] Array read(const std::string& name) const;

 private:
  template <class Use>
  auto with_member(const std::string& name, const Use& use) const;

  Path path_;
  std::shared_ptr<zip> archive_;
  std::map<std::string, std::uint64_t> members_;
};

enum class NpzStorage : std::uint8_t { plain, compressed };

/// An archive of whole `.npy` files, by array name.
std::string npz_bytes(const std::map<std::string, std::string>& npy_files,
                      NpzStorage storage = NpzStorage::plain);

/// A `.npz` by its extension, and otherwise a `.npy`.
Arrays read_arrays(const Path& path);
void write_arrays(OutputFile& file, const Arrays& arrays);

}  // namespace esesim
