#include <algorithm>

#include "config/keys.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

constexpr unsigned most_lanes = 4096;

/// "8x4x2x2", or fewer factors.
dense::Unroll parse_unroll(const std::string& word) {
  const std::vector<std::string> factors = split(word, 'x');
  dense::Unroll unroll;
  const std::array fields = {&unroll.maps, &unroll.inputs, &unroll.rows, &unroll.columns};
  if (factors.size() > fields.size()) {
    refuse("pipeline.stages takes at most four factors for a stage, not '{}'", word);
  }
  for (std::size_t index = 0; index < factors.size(); ++index) {
    *fields.at(index) = static_cast<unsigned>(
        parse_integer(fmt::format("each factor of '{}' in pipeline.stages", word), factors[index],
                      1, most_lanes));
  }
  return unroll;
}

Key stages_key() {
  const auto set = [](Design& design, std::string_view text) {
    design.dense.stages.clear();
    std::string words = lower_case(text);
    std::ranges::replace_if(
        words, [](char c) { return c == ',' || c == '/' || c == '\t'; }, ' ');
    for (const std::string& word : split(words, ' ')) {
      if (!word.empty() && word != "null" && word != "none") {
        design.dense.stages.push_back(parse_unroll(word));
      }
    }
  };
  const auto get = [](const Design& design) {
    std::vector<std::string> words;
    for (const dense::Unroll& stage : design.dense.stages) {
      words.push_back(fmt::format("{}x{}", stage.maps, stage.inputs));
      if (stage.rows * stage.columns > 1) {
        words.back() += fmt::format("x{}x{}", stage.rows, stage.columns);
      }
    }
    return words.empty() ? KeyValue() : KeyValue(join(words, " "));
  };
  return {"pipeline.stages", "the engines of the first layers with weights; the rest get tm x tn",
          "TMxTN or TMxTNxROWSxCOLUMNS for each, with spaces between; null", set, get};
}

Key only_for(EngineKind engine, Key key) {
  key.engines = {engine};
  return key;
}

}  // namespace

std::vector<Key> dense_keys() {
  using enum EngineKind;
  // clang-format off
  std::vector<Key> keys = {
      choice_key<dense::Composition>("composition", [](Design& d) -> auto& { return d.dense.composition; },
                                     {"sequential", "pipeline"},
                                     "one engine reused layer by layer, or one for each layer"),
      integer_key("images", [](Design& d) -> auto& { return d.dense.images; }, 1, 1'000'000,
                  "synthetic images in a run without --input or --steps"),
      integer_key("tm", [](Design& d) -> auto& { return d.dense.unroll.maps; }, 1, most_lanes,
                  "output maps computed at once"),
      integer_key("tn", [](Design& d) -> auto& { return d.dense.unroll.inputs; }, 1, most_lanes,
                  "input maps taken at once"),
      only_for(tiled, integer_key("pixels.rows", [](Design& d) -> auto& { return d.dense.unroll.rows; },
                                  1, most_lanes, "rows of output pixels computed at once")),
      only_for(tiled, integer_key("pixels.columns", [](Design& d) -> auto& { return d.dense.unroll.columns; },
                                  1, most_lanes, "columns of output pixels computed at once")),
      only_for(convolver, integer_key("convolver.kernel", [](Design& d) -> auto& { return d.dense.kernel; },
                                      1, 64, "K, of each of the tm x tn convolvers of K x K")),
      only_for(convolver, integer_key("convolver.line_words", [](Design& d) -> auto& { return d.dense.line_words; },
                                      1, 1U << 24U, "pixels in a line FIFO")),
      only_for(tiled, choice_key<dense::NumberFormat>("numbers.format", [](Design& d) -> auto& { return d.dense.format; },
                                                      {"fixed", "float32"}, "of weights, maps and sums")),
      integer_key("numbers.weight_bits", [](Design& d) -> auto& { return d.dense.weight_bits; }, 2, 16,
                  "of a fixed-point weight"),
      integer_key("numbers.map_bits", [](Design& d) -> auto& { return d.dense.map_bits; }, 2, 16,
                  "of a fixed-point value of a map"),
      integer_key("tile.input_words", [](Design& d) -> auto& { return d.dense.input_words; }, 1, 1U << 24U,
                  "in each half of each of the tn input banks"),
      only_for(tiled, integer_key("tile.weight_words", [](Design& d) -> auto& { return d.dense.weight_words; },
                                  1, 1U << 24U, "in each half of each of the tm x tn weight banks")),
      integer_key("tile.output_words", [](Design& d) -> auto& { return d.dense.output_words; }, 1, 1U << 24U,
                  "sums in each half of each of the tm output banks"),
      integer_key("tile.start_cycles", [](Design& d) -> auto& { return d.dense.start_cycles; }, 0, 100'000,
                  "to start on a tile with a new block of weights"),
      integer_key("post.lanes", [](Design& d) -> auto& { return d.dense.post_lanes; }, 1, 65'536,
                  "values a cycle through bias, activation, addition and pooling"),
      power_of_two_key("post.table", [](Design& d) -> auto& { return d.dense.table_segments; }, 256, 65'536,
                       "segments in each activation table"),
      integer_key("ports.count", [](Design& d) -> auto& { return d.dense.ports; }, 2, 1024,
                  "memory ports of an engine, each one way"),
      integer_key("ports.write", [](Design& d) -> auto& { return d.dense.write_ports; }, 1, 1023,
                  "how many of them write; the others read"),
      real_key("ports.mbs", [](Design& d) -> auto& { return d.dense.port_mbs; }, 1, 1e6,
               "MB/s through each port"),
      flag_key("on_chip.weights", [](Design& d) -> auto& { return d.dense.weights_on_chip; },
               "all weights stay in block RAM"),
      integer_key("on_chip.map_kib", [](Design& d) -> auto& { return d.dense.map_kib; }, 0, 1U << 22U,
                  "room for maps between layers; those that do not fit go to DRAM"),
      real_key("host.command_us", [](Design& d) -> auto& { return d.dense.command_us; }, 0, 10'000,
               "the host's time to start each layer, or a whole pipeline"),
      choice_key<dense::Allocation>("pipeline.allocation", [](Design& d) -> auto& { return d.dense.allocation; },
                                    {"listed", "parallel", "one_map", "one_multiplier"},
                                    "the multipliers of each convolution"),
      stages_key(),
      integer_key("pipeline.spare_rows", [](Design& d) -> auto& { return d.dense.spare_rows; }, 0, 65'536,
                  "in a row buffer, beyond the fewest that work"),
  };
  // clang-format on
  for (Key& key : keys) {
    if (key.engines.empty()) {
      key.engines = {tiled, convolver};
    }
  }
  return keys;
}

void check_dense(const Design& design) {
  constexpr std::uint64_t most_multipliers = 1U << 24U;
  const dense::Params& p = design.dense;
  if (p.write_ports >= p.ports) {
    refuse("ports.write is {}, which leaves none of ports.count {} to read", p.write_ports,
           p.ports);
  }
  if (p.floating() && design.engine == EngineKind::convolver) {
    refuse("convolvers are fixed point; set numbers.format=fixed before engine=convolver");
  }
  if (p.floating() && p.pipelined() &&
      (p.allocation == dense::Allocation::parallel || p.allocation == dense::Allocation::one_map)) {
    refuse("this pipeline.allocation builds convolvers, which need numbers.format=fixed");
  }
  std::vector<dense::Unroll> engines = p.stages;
  engines.push_back(p.unroll);
  for (const dense::Unroll& engine : engines) {
    const std::uint64_t lanes =
        std::uint64_t{engine.maps} * engine.inputs * engine.rows * engine.columns;
    if (lanes > most_multipliers) {
      refuse("tm x tn x pixels is {}, past the limit of {}", with_commas(lanes),
             with_commas(most_multipliers));
    }
  }
}

}  // namespace esesim
