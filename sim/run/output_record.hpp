#pragma once

#include <bit>
#include <functional>
#include <utility>

#include "compile/compiled_values.hpp"
#include "graph/random.hpp"

namespace esesim {

/// Takes a chunk of an output sequence, as real numbers in the user's order.
using OutputSink =
    std::function<void(std::size_t sequence, const Chunk&, const std::vector<float>& values)>;

/// What is left of a run's outputs when they have passed, in chunks of any shape and in any order.
/// That is a digest of every value and its place. The values go on to a sink, if there is one.
class OutputRecord {
 public:
  OutputRecord(const CompiledValues& compiled, OutputSink sink)
      : compiled_(compiled), sink_(std::move(sink)) {}

  /// `numbers` are the hardware's, as integers or as floats that hold those.
  template <class Number>
  void add(std::size_t index, const Chunk& chunk, const std::vector<Number>& numbers) {
    const Sequence& sequence = compiled_.network.sequences[index];
    const std::size_t elements = numbers.size() / chunk.streams;
    const std::size_t first = chunk.first_element(sequence, elements);
    // With all the run's streams, the whole chunk lies in one stretch.
    const std::size_t stretch = chunk.streams == chunk.run_streams ? numbers.size() : chunk.streams;
    for (std::size_t start = 0; start < numbers.size(); start += stretch) {
      const std::uint64_t place =
          (first + start / stretch) * chunk.run_streams + chunk.first_stream;
      digest_ += digest_of(std::span(numbers).subspan(start, stretch),
                           Random::mix(index) + place * odd_number);
    }
    if (sink_) {
      sink_(index, chunk, compiled_.to_float(index, numbers, chunk.streams));
    }
  }

  /// Outputs that differ in one value never have the same digest, and others all but never.
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  static constexpr std::uint64_t odd_number = 0xd1342543de82ef95U;

  /// Sums the numbers, each scrambled with a key for its place.
  template <class Number>
  static std::uint64_t digest_of(std::span<const Number> numbers, std::uint64_t key) {
    std::uint64_t sum = 0;
    for (const Number number : numbers) {
      // Adding zero gives both zeros the same bits.
      const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(number) + 0.0F);
      const std::uint64_t scrambled = (key ^ bits) * odd_number;
      sum += scrambled ^ (scrambled >> 29U);
      key += odd_number;
    }
    return sum;
  }

  const CompiledValues& compiled_;
  OutputSink sink_;
  std::uint64_t digest_ = 0;
};

}  // namespace esesim
