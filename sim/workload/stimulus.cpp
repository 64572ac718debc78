#include "workload/stimulus.hpp"

#include <cmath>

#include "graph/random.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

/// Fills one step of `features` values for each generator's stream. Each stream gets exactly its
/// share of non-zeros, and none so small that it rounds to zero.
void draw_step(std::span<Random> randoms, std::size_t features, double density, float* values) {
  const auto nonzeros = std::llround(density * static_cast<double>(features));
  std::vector<std::size_t> wanted(randoms.size(), static_cast<std::size_t>(nonzeros));
  for (std::size_t left = features; left > 0; --left) {
    for (std::size_t stream = 0; stream < randoms.size(); ++stream, ++values) {
      if (wanted[stream] == left || randoms[stream].below(left) < wanted[stream]) {
        *values = randoms[stream].signed_unit(0.0625F);
        --wanted[stream];
      }
    }
  }
}

/// Enough streams to fill the vectors of a CPU, or more while their values stay few.
std::size_t streams_at_once(const Graph& graph, const Stimulus& stimulus) {
  // A whole network that runs in stages is not in loops, and may have a stream for every image.
  if (stimulus.recipe && !graph.loops.empty()) {
    return stimulus.streams;  // as many as the hardware takes at once
  }
  const std::size_t each = values_of_a_stream(graph, needs_all_steps(graph) ? stimulus.steps : 1);
  const std::size_t wanted = std::max<std::size_t>(few_values / each / vector_streams, 1);
  return std::clamp<std::size_t>(max_elements / values_of_a_stream(graph, 1), 1,
                                 wanted * vector_streams);
}

}  // namespace

std::vector<float> Embedding::look_up(const std::vector<float>& given, std::size_t streams) const {
  const auto count = static_cast<float>(rows);
  const std::size_t columns = width();
  std::vector<float> values(element_count({given.size(), columns}));
  for (std::size_t index = 0; index < given.size(); ++index) {
    const float token = given[index];
    if (token != std::trunc(token) || token < (counts_from_end ? -count : 0) || token >= count) {
      refuse("token {} is not a whole number from 0 to {}, as the embedding {} needs", token,
             count - 1, name);
    }
    const auto row = static_cast<std::size_t>(token < 0 ? token + count : token);
    float* first = &values[index / streams * columns * streams + index % streams];
    for (std::size_t column = 0; column < columns; ++column) {
      first[column * streams] = (*table)[row * columns + column];
    }
  }
  return values;
}

/// Draws one sequence of a synthetic input. Its generators stay where the last chunk left them.
class InputReader::Drawer {
 public:
  std::vector<float> draw(const InputRecipe& recipe, const InputRecipe::Source& source,
                          const Chunk& chunk) {
    std::vector<float> values(element_count({chunk.steps, source.features, chunk.streams}));
    if (source.all_ones) {
      std::ranges::fill(values, 1.0F);
      return values;
    }
    const bool by_image = recipe.images_are_steps && !source.embedding;
    if (chunk.first_stream != first_stream_ || chunk.streams != randoms_.size() ||
        chunk.first_step < next_step_) {
      first_stream_ = chunk.first_stream;
      next_step_ = 0;
      seed(recipe, source, first_stream_, chunk.streams);
    }
    next_step_ = by_image ? chunk.first_step : next_step_;
    for (; next_step_ < chunk.first_step + chunk.steps; ++next_step_) {
      if (by_image) {
        seed(recipe, source, next_step_, chunk.streams);
      }
      // Steps before the chunk are drawn too, and then overwritten.
      const std::size_t step = next_step_ - std::min(next_step_, chunk.first_step);
      const auto place = std::span(values).subspan(step * source.features * chunk.streams,
                                                   source.features * chunk.streams);
      std::ranges::fill(place, 0.0F);
      if (source.embedding) {
        draw_tokens(*source.embedding, place);
      } else {
        draw_step(randoms_, source.features, recipe.density, place.data());
      }
    }
    return values;
  }

 private:
  void seed(const InputRecipe& recipe, const InputRecipe::Source& source, std::size_t first,
            std::size_t count) {
    randoms_.clear();
    while (randoms_.size() < count) {
      randoms_.emplace_back(recipe.seed, source.name, first + randoms_.size());
    }
  }

  void draw_tokens(const Embedding& embedding, std::span<float> values) {
    std::vector<float> tokens(values.size() / embedding.width());
    for (std::size_t token = 0; token < tokens.size(); ++token) {
      tokens[token] = static_cast<float>(randoms_[token % randoms_.size()].below(embedding.rows));
    }
    std::ranges::copy(embedding.look_up(tokens, randoms_.size()), values.begin());
  }

  std::vector<Random> randoms_;
  std::size_t first_stream_ = 0;
  std::size_t next_step_ = 0;
};

InputReader::InputReader(const Graph& graph, const Stimulus& stimulus)
    : graph_(graph), stimulus_(stimulus), drawers_(graph.sequences.size()) {}

InputReader::~InputReader() = default;

std::vector<float> InputReader::read(std::size_t sequence, const Chunk& chunk) {
  const Sequence& wanted = graph_.sequences[sequence];
  if (stimulus_.source) {
    return stimulus_.source(sequence, chunk);
  }
  if (const auto& recipe = stimulus_.recipe) {
    return drawers_[sequence].draw(*recipe, recipe->sources.at(sequence), chunk.of(wanted));
  }
  return chunk.cut(wanted, stimulus_.inputs.at(sequence));
}

SequenceValues<float> InputReader::read(const Chunk& chunk) {
  SequenceValues<float> inputs(graph_.sequences.size());
  for (std::size_t sequence = 0; sequence < inputs.size(); ++sequence) {
    if (graph_.sequences[sequence].role == Sequence::Role::input) {
      inputs[sequence] = read(sequence, chunk);
    }
  }
  return inputs;
}

SequenceValues<float> whole_inputs(const Graph& graph, const Stimulus& stimulus) {
  check_run_size(graph, stimulus.streams, stimulus.steps);
  return InputReader(graph, stimulus).read(Chunk{stimulus.streams, stimulus.steps});
}

Chunks chunks_of(const Graph& graph, const Stimulus& stimulus) {
  return {graph, stimulus.streams, stimulus.steps, streams_at_once(graph, stimulus)};
}

void each_chunk(const Graph& graph, const Stimulus& stimulus,
                const std::function<void(const Chunk&, const SequenceValues<float>&)>& visit) {
  const Chunks chunks = chunks_of(graph, stimulus);
  InputReader reader(graph, stimulus);
  const auto take_group = [&](std::size_t group, Chunk::Carries carries) {
    for (std::size_t place = 0; place < chunks.per_group(); ++place) {
      Chunk chunk = chunks[group * chunks.per_group() + place];
      chunk.carries = carries;
      visit(chunk, carries == Chunk::Carries::outputs
                       ? SequenceValues<float>(graph.sequences.size())
                       : reader.read(chunk));
    }
  };
  for (std::size_t group = 0; group < chunks.groups(); ++group) {
    if (chunks.out_of_order()) {
      take_group(group, Chunk::Carries::inputs);
      take_group(group, Chunk::Carries::outputs);
    } else {
      take_group(group, Chunk::Carries::both);
    }
  }
}

}  // namespace esesim
