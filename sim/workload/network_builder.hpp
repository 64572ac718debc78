#pragma once

#include "workload/network.hpp"

namespace esesim {

/// Builds a network an operation at a time. The scheduler keeps this order, and packs operations
/// into phases as their units and operands allow; a product runs beside the work that follows it.
///
/// Each operation writes `into` if that is a view, and otherwise a new tensor with `into` as its
/// name. It may write exactly over one of its inputs.
class NetworkBuilder {
 public:
  struct Into {
    Into(const char* tensor_name = "") : name(tensor_name) {}
    Into(std::string tensor_name) : name(std::move(tensor_name)) {}
    Into(const View& target) : view(target) {}
    std::string name;
    std::optional<View> view;
  };

  void begin_layer(Layer layer);
  /// Goes back to a layer whose work is spread over several loops.
  void resume_layer(std::size_t layer);
  /// Labels the operations that follow, within the layer.
  void begin_state(const std::string& state);
  void begin_loop(std::optional<std::size_t> steps = std::nullopt);

  View tensor(const std::string& name, std::size_t size);
  View constant(const std::string& name, std::vector<float> values);
  /// Returns the access that takes one step of it after another.
  Access sequence(Sequence sequence);

  View load(const Access& access, std::size_t size, const Into& into = {});
  void store(const Access& access, const View& value);
  View product(Matrix matrix, const View& input, const Into& into = {});
  /// Any number of terms, with a bit in `negated` for each to subtract. One term is a copy.
  View sum(std::vector<View> terms, const Into& into = {}, unsigned negated = 0);
  View maximum(std::vector<View> terms, const Into& into = {});
  View multiply(const View& a, const View& b, const Into& into = {});
  View multiply_add(const View& a, const View& b, const View& addend, const Into& into = {});
  View activate(const Function& function, const View& input, const Into& into = {});

  [[nodiscard]] const Network& network() const { return network_; }
  Network finish();

 private:
  View add(Node node, std::size_t size, const Into& into);
  View combine(Node::Kind kind, std::vector<View> terms, const Into& into, unsigned negated);
  View in_tensor(const View& view);
  [[nodiscard]] std::string qualified(const std::string& name) const;

  Network network_;
  std::size_t layer_ = 0;
  std::string state_;
  std::size_t tensor_elements_ = 0;
};

}  // namespace esesim
