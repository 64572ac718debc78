#pragma once

#include <fmt/format.h>

#include <map>
#include <optional>
#include <string>

#include "compile/compiled_values.hpp"
#include "support/files.hpp"
#include "support/paged_array.hpp"

namespace esesim {

/// The hash of a run's outputs and their scales, where each lies as [step][feature][stream]. Chunks
/// must come in their order.
template <class Number>
class OutputHash {
 public:
  explicit OutputHash(const CompiledValues& compiled) : compiled_(compiled) {}

  void add(std::size_t index, const Chunk& chunk, const std::vector<Number>& numbers) {
    Output& output = outputs_[index];
    if (chunk.streams == chunk.run_streams) {
      output.hasher.add(std::as_bytes(std::span(numbers)));
      return;
    }
    const Sequence& sequence = compiled_.network.sequences[index];
    if (!output.waiting) {
      output.elements = sequence.elements(chunk.run_steps);
      output.group_streams = chunk.streams;
      output.waiting.emplace(chunk.run_streams, output.elements);
    }
    const std::size_t first = chunk.first_element(sequence, numbers.size() / chunk.streams);
    output.waiting->write(chunk.first_stream * output.elements + first * chunk.streams, numbers);
  }

  std::string finish() {
    std::string hash;
    for (auto& [sequence, output] : outputs_) {
      hash_waiting(output);
      const std::vector<int>& scale = compiled_.quantised.scales.sequences[sequence].list();
      const std::string chain = hash + output.hasher.hash() + fmt::to_string(fmt::join(scale, ","));
      hash = hash_bytes(std::as_bytes(std::span(chain)));
    }
    return hash;
  }

 private:
  struct Output {
    Hasher hasher;
    /// If streams come in several groups, these wait for the last, as [group][element][stream].
    std::optional<PagedArray<Number>> waiting;
    std::size_t elements = 0;  ///< of one stream
    std::size_t group_streams = 0;
  };

  void hash_waiting(Output& output) const {
    const std::size_t streams = compiled_.streams;
    const std::size_t most = ceil_div(chunk_values, streams);
    for (std::size_t first = 0; first < output.elements; first += most) {
      const std::size_t elements = std::min(most, output.elements - first);
      std::vector<Number> numbers(elements * streams);
      for (std::size_t stream = 0; stream < streams; stream += output.group_streams) {
        const std::size_t width = std::min(output.group_streams, streams - stream);
        const std::vector<Number> group =
            output.waiting->read(stream * output.elements + first * width, elements * width);
        copy_streams(group.data(), width, &numbers[stream], streams, elements, width);
      }
      output.hasher.add(std::as_bytes(std::span(numbers)));
    }
  }

  const CompiledValues& compiled_;
  std::map<std::size_t, Output> outputs_;
};

}  // namespace esesim
