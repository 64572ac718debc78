#include "workload/checkpoint.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {

Checkpoint::Checkpoint(const Path& path) : path_(path), file_(path), names_(file_.names()) {}

bool Checkpoint::has(const std::string& name) const {
  return std::ranges::binary_search(names_, name);
}

void Checkpoint::require_tensor(const std::string& name) const {
  if (!has(name)) {
    refuse("{} has no tensor '{}'{}", path_.string(), name,
           names_.empty() ? "" : fmt::format("; the nearest is '{}'", nearest(name, names_)));
  }
}

Shape Checkpoint::shape(const std::string& name) const {
  require_tensor(name);
  return file_.shape(name);
}

Array Checkpoint::read(const std::string& name) const {
  require_tensor(name);
  return file_.read(name);
}

}  // namespace esesim
