#pragma once

#include <random>

#include "support/numpy.hpp"
#include "support/sandbox.hpp"

namespace esesim::test {

/// A file of one of the models that PyTorch built. A bare stem is the `.npy` or `.npz` of that
/// name.
inline Path fixture_file(const std::string& model, const std::string& name) {
  Path path = source_folder() / "tests/fixtures" / model / name;
  for (const char* extension : {".npy", ".npz", ".safetensors"}) {
    if (Path file = path.string() + extension; exists(file)) {
      return file;
    }
  }
  return path;
}

inline std::string fixture_options(const std::string& model) {
  return " -w " + shell_word(fixture_file(model, "workload.yaml")) + " --input " +
         shell_word(fixture_file(model, "input"));
}

inline Array seeded_array(const Shape& shape, unsigned seed, float largest = 0.5F) {
  std::mt19937 random(seed);
  Array array{shape, std::vector<float>(element_count(shape))};
  for (float& value : array.values) {
    value = largest * (static_cast<float>(random() % 2000) - 999.5F) / 1000;
  }
  return array;
}

inline std::string safetensors_bytes(const std::string& header, std::string_view data) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length)
      .append(header)
      .append(data);
}

}  // namespace esesim::test
