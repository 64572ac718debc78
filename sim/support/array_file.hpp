#pragma once

#include <string>
#include <vector>

#include "support/array_stream.hpp"

namespace esesim {

/// A file of named arrays, which are read one at a time, on request.
class ArrayFile {
 public:
  virtual ~ArrayFile() = default;

  /// In the file's order.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] virtual ArrayHeader header(const std::string& name) const = 0;
  [[nodiscard]] virtual ArrayStream open(const std::string& name) const = 0;

  [[nodiscard]] Shape shape(const std::string& name) const { return header(name).shape; }
  [[nodiscard]] Array read(const std::string& name) const { return open(name).read_all(); }

 protected:
  /// Refuses a repeated name, and names that are too long or too many.
  void add_name(const std::string& name);
  [[nodiscard]] std::size_t index_of(const std::string& name) const { return indices_.at(name); }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::size_t> indices_;
};

}  // namespace esesim
