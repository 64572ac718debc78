#include "support/array_file.hpp"

#include "support/error.hpp"

namespace esesim {

void ArrayFile::add_name(const std::string& name) {
  if (name.size() > 512 || names_.size() == 50'000) {
    refuse("the limits are 50,000 arrays, with names of 512 bytes");
  }
  if (!indices_.emplace(name, names_.size()).second) {
    refuse("two arrays are named '{}'", name);
  }
  names_.push_back(name);
}

}  // namespace esesim
