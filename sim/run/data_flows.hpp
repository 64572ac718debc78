#pragma once

#include <functional>

#include "compile/memory_image.hpp"
#include "run/output_record.hpp"

/// Connects a run's inputs and outputs with a board's memory, a chunk at a time.
namespace esesim {

struct Job;

/// How an engine keeps values in memory. Each sequence is [round][element][lane].
struct ValueCoding {
  std::size_t lanes = 1;  ///< the streams of a round
  /// The bytes for some steps of an input, of so many streams.
  std::function<std::vector<std::uint8_t>(std::size_t sequence, const std::vector<float>& values,
                                          std::size_t streams)>
      encode;
  /// The numbers in some bytes of an output, for so many streams.
  std::function<std::vector<float>(const std::vector<std::uint8_t>& bytes, std::size_t streams)>
      decode;
};

/// Gives `image` the flows that feed `stimulus` into its inputs, and that empty its outputs into
/// `record` unless that is null. They refer to the graph, the stimulus and the record. A run
/// without `values` has nothing to feed, and its memory reads as zeros.
void feed_image(MemoryImage& image, const Graph& network, const Stimulus& stimulus, bool values,
                const ValueCoding& coding, OutputRecord* record);

/// Refuses at once, and not after calibrating on all of them, inputs and outputs that the board's
/// memory could not hold at `value_bytes` each.
void check_data_fit(const Job& job, std::size_t value_bytes);

/// Refuses outputs that are too many to give to the user as arrays.
void check_outputs_fit(const Job& job);

}  // namespace esesim
