#include "run/data_flows.hpp"

#include <map>

#include "netlist/board.hpp"
#include "run/run.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {

void feed_image(MemoryImage& image, const Graph& network, const Stimulus& stimulus, bool values,
                const ValueCoding& coding, OutputRecord* record) {
  image.flows.emplace();
  if (!values) {
    return;
  }
  const Chunks chunks(network, stimulus.streams, stimulus.steps, coding.lanes);
  const std::vector<LoopSpan> loops = loops_of_sequences(network);
  const auto reader = std::make_shared<InputReader>(network, stimulus);
  // These are in the order of `Sequence::Role`.
  std::array next_region = {image.inputs.begin(), image.outputs.begin(), image.scratch.begin()};
  std::map<Address, Flow> flows;  // Two sequences of a dense engine may be the same map.
  for (std::size_t index = 0; index < network.sequences.size(); ++index) {
    const Sequence& sequence = network.sequences[index];
    const Region& region = *next_region.at(static_cast<std::size_t>(sequence.role))++;
    const std::uint64_t round_bytes = region.size / chunks.groups();
    const std::uint64_t piece_bytes =
        sequence.steps ? round_bytes : round_bytes / stimulus.steps * chunks[0].steps;
    Flow& flow = flows
                     .try_emplace(region.address,
                                  Flow{region.memory, region.address, chunks.groups(), round_bytes,
                                       piece_bytes, loops[index].first, loops[index].last,
                                       sequence.steps || !chunks.out_of_order()})
                     .first->second;
    const auto chunk_of = [chunks, whole = sequence.steps.has_value()](std::size_t piece) {
      return chunks[whole ? (piece + 1) * chunks.per_group() - 1 : piece];
    };
    if (sequence.role == Sequence::Role::input) {
      flow.fill = [=](std::size_t piece) {
        const Chunk chunk = chunk_of(piece);
        return coding.encode(index, reader->read(index, chunk), chunk.streams);
      };
    } else if (sequence.role == Sequence::Role::output && record != nullptr) {
      flow.drain = [=, twin = flow.drain](std::size_t piece,
                                          const std::vector<std::uint8_t>& bytes) {
        const Chunk chunk = chunk_of(piece);
        record->add(index, chunk, coding.decode(bytes, chunk.streams));
        if (twin) {
          twin(piece, bytes);
        }
      };
    }
  }
  for (auto& [address, flow] : flows) {
    image.flows->push_back(std::move(flow));
  }
}

void check_data_fit(const Job& job, std::size_t value_bytes) {
  const auto bytes_of = [&](Sequence::Role role) {
    return values_of_role(job.workload.network, role, job.stimulus.streams, job.stimulus.steps) *
           value_bytes;
  };
  const std::uint64_t bytes = bytes_of(Sequence::Role::input) + bytes_of(Sequence::Role::output);
  const std::uint64_t capacity = image_capacity(job.request.design);
  if (bytes > capacity && !job.request.timing_only) {
    refuse(
        "the inputs and outputs take {} MiB, past the memory's limit of {} MiB; raise "
        "memory.chip_gbit or memory.count, or use --timing-only",
        with_commas(bytes >> 20U), with_commas(capacity >> 20U));
  }
}

void check_outputs_fit(const Job& job) {
  const std::uint64_t values = values_of_role(job.workload.network, Sequence::Role::output,
                                              job.stimulus.streams, job.stimulus.steps);
  if (values > max_elements) {
    refuse(
        "the outputs have {} values, past the limit of {} that can be written; leave out --output",
        with_commas(values), with_commas(max_elements));
  }
}

}  // namespace esesim
