#pragma once

#include <systemc>
#include <vector>

namespace esesim {

/// Every object of type `T` in or below `roots`, parents first, in the order of construction.
template <class T>
std::vector<T*> find_objects(
    const std::vector<sc_core::sc_object*>& roots = sc_core::sc_get_top_level_objects()) {
  std::vector<T*> found;
  std::vector<sc_core::sc_object*> pending(roots.rbegin(), roots.rend());
  while (!pending.empty()) {
    sc_core::sc_object* object = pending.back();
    pending.pop_back();
    if (auto* match = dynamic_cast<T*>(object)) {
      found.push_back(match);
    }
    const auto& children = object->get_child_objects();
    pending.insert(pending.end(), children.rbegin(), children.rend());
  }
  return found;
}

}  // namespace esesim
