#pragma once

#include <string>

/// The netlist that SystemC has elaborated, as text.
namespace esesim {

/// Modules by level, each with its class and what its ports are bound to.
std::string module_tree_text();
/// The same for Graphviz: modules are boxes, and the channels between them are ovals.
std::string module_tree_dot();

}  // namespace esesim
