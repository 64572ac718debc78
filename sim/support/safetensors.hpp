#pragma once

#include "support/array_file.hpp"
#include "support/files.hpp"

namespace esesim {

/// A `.safetensors` file: the length of a JSON header, the header, and then the tensors' bytes,
/// which must fill the rest of the file with no gap or overlap.
class SafetensorsFile final : public ArrayFile {
 public:
  struct Entry {
    std::string name;
    ArrayHeader header = {};
    std::vector<std::size_t> offsets = {};  ///< of its first byte and its end, within the data
  };

  explicit SafetensorsFile(Path path);

  [[nodiscard]] ArrayHeader header(const std::string& name) const override;
  [[nodiscard]] ArrayStream open(const std::string& name) const override;

 private:
  void check_layout(std::uint64_t data_bytes);

  Path path_;
  std::uint64_t data_start_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace esesim
