#include "netlist/kernel.hpp"

#include <fmt/core.h>
#include <tlm_utils/multi_socket_bases.h>

#include <boost/core/demangle.hpp>
#include <map>
#include <set>
#include <vector>

#include "common/unit.hpp"
#include "support/text.hpp"
#include "support/transformed.hpp"

namespace esesim {
namespace {

using sc_core::sc_module;
using sc_core::sc_object;
using Wires = std::map<const sc_object*, std::vector<const sc_object*>>;

std::string class_name(const sc_object& object) {
  const std::string name = boost::core::demangle(typeid(object).name());
  return name.substr(name.rfind(':') + 1);
}

/// For each module, the channels on its ports and the modules to which its sockets send requests.
Wires find_wires() {
  // A socket's target is found from the far end, where the backward path names the initiator.
  std::map<const sc_core::sc_interface*, const sc_object*> initiators;
  for (const auto* exported : find_objects<sc_core::sc_export_base>()) {
    initiators[exported->get_interface()] = exported->get_parent_object();
  }
  for (auto* socket : find_objects<tlm_utils::multi_init_base_if<>>()) {
    for (const auto* binder : socket->get_binders()) {
      initiators[binder] = dynamic_cast<const sc_object&>(*socket).get_parent_object();
    }
  }
  Wires wires;
  for (const auto* port : find_objects<sc_core::sc_port_base>()) {
    const sc_object* module = port->get_parent_object();
    if (const auto* backward =
            dynamic_cast<const sc_core::sc_port_b<tlm::tlm_bw_transport_if<>>*>(port)) {
      for (int index = 0; index < backward->size(); ++index) {
        wires[initiators[backward->get_interface(index)]].push_back(module);
      }
    } else if (const auto* channel =
                   dynamic_cast<const sc_core::sc_prim_channel*>(port->get_interface())) {
      wires[module].push_back(channel);
    }
  }
  return wires;
}

std::size_t depth(const sc_object& object) {
  return static_cast<std::size_t>(std::ranges::count(std::string_view(object.name()), '.'));
}

void draw_children(const std::vector<sc_object*>& objects, const std::set<const sc_object*>& wired,
                   std::string& dot) {
  for (const sc_object* object : objects) {
    const std::string indent(2 * depth(*object) + 2, ' ');
    if (dynamic_cast<const sc_module*>(object) == nullptr) {
      dot += wired.contains(object) ? fmt::format("{}\"{}\" [label=\"{}\", shape=oval];\n", indent,
                                                  object->name(), object->basename())
                                    : "";
      continue;
    }
    const bool leaf = find_objects<sc_module>(object->get_child_objects()).empty();
    dot += leaf ? "" : fmt::format("{}subgraph \"cluster_{}\" {{\n", indent, object->name());
    dot += fmt::format("{}\"{}\" [label=\"{}\\n{}\"];\n", indent, object->name(),
                       object->basename(), class_name(*object));
    draw_children(object->get_child_objects(), wired, dot);
    dot += leaf ? "" : indent + "}\n";
  }
}

}  // namespace

std::string module_tree_text() {
  Wires wires = find_wires();
  std::string text;
  for (const sc_module* module : find_objects<sc_module>()) {
    const auto name = [](const sc_object* peer) { return std::string(peer->basename()); };
    const std::string line =
        fmt::format("{:<22} {:<18} {}", std::string(2 * depth(*module), ' ') + module->basename(),
                    class_name(*module), join(transformed(wires[module], name), ", "));
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string module_tree_dot() {
  Wires wires = find_wires();
  std::set<const sc_object*> wired;
  std::string edges;
  for (const sc_module* module : find_objects<sc_module>()) {
    for (const sc_object* peer : wires[module]) {
      wired.insert(peer);
      edges += fmt::format(
          "  \"{}\" -> \"{}\"{};\n", module->name(), peer->name(),
          dynamic_cast<const sc_module*>(peer) != nullptr ? " [style=bold]" : " [dir=none]");
    }
  }
  std::string dot = "digraph esesim {\n  rankdir=LR;\n  node [shape=box];\n";
  draw_children(sc_core::sc_get_top_level_objects(), wired, dot);
  return dot + edges + "}\n";
}

}  // namespace esesim
