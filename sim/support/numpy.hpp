#pragma once

#include <map>
#include <memory>
#include <string>

#include "support/array_file.hpp"
#include "support/output_file.hpp"

struct zip;

/// NumPy's files: `.npy`, in versions 1 to 3, and `.npz`, which is an archive of those.
namespace esesim {

/// Reads the header of an array of any real type, byte order and layout. If the file's size is
/// given, it refuses a file that holds more or less data than the header says.
ArrayHeader read_npy_header(const ByteReader& read, std::optional<std::uint64_t> file_bytes);
/// Reads a whole array, and refuses values that are not finite.
Array read_npy(const Path& path);
/// Opens an array to be read a piece at a time.
ArrayStream open_npy(const Path& path);

/// What precedes the data of a row-major array; `descriptor` is NumPy's, such as "<f4".
std::string npy_header(const Shape& shape, std::string_view descriptor = "<f4");
/// The bytes that follow the header, for an array of floats.
std::string_view npy_data(const Array& array);

/// A NumPy `.npz` archive, stored or compressed. One that would unpack far past what pruned weights
/// do is refused on opening.
class NpzFile final : public ArrayFile {
 public:
  explicit NpzFile(Path path);

  /// Whether it is the archive that `torch.save` writes.
  [[nodiscard]] bool holds_pickle() const { return holds_pickle_; }
  [[nodiscard]] ArrayHeader header(const std::string& name) const override;
  [[nodiscard]] ArrayStream open(const std::string& name) const override;
  /// The header, and a reader of the bytes after it, for arrays that floats cannot hold.
  [[nodiscard]] std::pair<ArrayHeader, ByteReader> start(const std::string& name) const;

 private:
  struct Member {
    std::uint64_t index = 0;
    std::uint64_t bytes = 0;
    std::uint64_t packed_bytes = 0;
  };

  void list_members();
  /// "file: array", to start a refusal with.
  [[nodiscard]] std::string where(const std::string& name) const;

  Path path_;
  std::shared_ptr<zip> archive_;
  std::vector<Member> members_;
  bool holds_pickle_ = false;
};

enum class NpzStorage : std::uint8_t { plain, compressed };

/// Packs the bytes of whole `.npy` files, keyed by the arrays' names, into a `.npz` archive.
std::string npz_bytes(const std::map<std::string, std::string>& npy_files,
                      NpzStorage storage = NpzStorage::plain);

/// These take a file for a `.npz` if that is its extension, and otherwise for a `.npy`.
Arrays read_arrays(const Path& path);
void write_arrays(OutputFile& file, const Arrays& arrays);

}  // namespace esesim
