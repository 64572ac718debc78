#include "workload/flow.hpp"

#include "support/error.hpp"

namespace esesim {

View Flow::take(const Yaml& entry, const LayerWeights& weights, const std::string& tensor) {
  if (!value_ && !sequence_) {
    give(builder.sequence({"input", Sequence::Role::input, weights.size("inputs", tensor, 1)}));
  }
  const View input = take();
  if (weights.trained() || entry.find("inputs") != nullptr) {
    if (const std::size_t inputs = weights.size("inputs", tensor, 1); inputs != input.size) {
      entry.fail(fmt::format("{} takes {} inputs, but the layer before gives {}", weights.name(),
                             inputs, input.size));
    }
  }
  return input;
}

View Flow::take() {
  if (!value_ && sequence_) {
    builder.begin_loop();
    value_ = builder.load(*sequence_, sequence_->stride, "x");
  }
  return value_.value_or(View());
}

Access Flow::in_memory() {
  if (!sequence_) {
    const View value = take();
    const std::string name = builder.network().tensors.at(value.id).name;
    sequence_ = builder.sequence({name, Sequence::Role::internal, value.size});
    builder.store(*sequence_, value);
  }
  return *sequence_;
}

void Flow::give(const View& output) {
  value_ = output;
  sequence_.reset();
}

void Flow::give(const Access& output) {
  value_.reset();
  sequence_ = output;
}

Network Flow::finish() {
  if (value_) {
    builder.store(builder.sequence({"output", Sequence::Role::output, value_->size}), *value_);
  }
  return builder.finish();
}

}  // namespace esesim
