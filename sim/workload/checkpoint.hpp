#pragma once

#include <map>
#include <string>

#include "support/npz.hpp"

namespace esesim {

/// A file of trained tensors, by name.
class Checkpoint {
 public:
  explicit Checkpoint(const Path& path);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has(const std::string& name) const;
  /// These refuse a name that is not there.
  [[nodiscard]] Shape shape(const std::string& name) const;
  [[nodiscard]] Array read(const std::string& name) const;

 private:
  void require_tensor(const std::string& name) const;

  Path path_;
  NpzFile file_;
  std::vector<std::string> names_;
};

}  // namespace esesim
