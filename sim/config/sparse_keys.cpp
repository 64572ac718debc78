#include "config/keys.hpp"
#include "support/error.hpp"

namespace esesim {

std::vector<Key> sparse_keys() {
  using sparse::ChainLayout;
  using sparse::Placement;
  const std::vector<std::string> places = {"dram", "on_chip"};
  // clang-format off
  std::vector<Key> keys = {
      integer_key("channels", [](Design& d) -> auto& { return d.sparse.channels; }, 1, 1024,
                  "streams computed side by side"),
      integer_key("pes", [](Design& d) -> auto& { return d.sparse.pes; }, 1, 4096,
                  "processing elements in each channel"),
      integer_key("fifo_depth", [](Design& d) -> auto& { return d.sparse.fifo_depth; }, 1, 4096,
                  "places in each PE's activation FIFO"),
      flag_key("skip_zeros", [](Design& d) -> auto& { return d.sparse.skip_zeros; },
               "broadcast only non-zero activations"),
      flag_key("bias_column", [](Design& d) -> auto& { return d.sparse.bias_column; },
               "a bias is one more column of its matrix, fed with 1"),
      integer_key("bits.weight", [](Design& d) -> auto& { return d.sparse.format.weight_bits; },
                  2, 16, "of a weight, or of a codebook's values"),
      integer_key("bits.codebook", [](Design& d) -> auto& { return d.sparse.format.codebook_bits; },
                  0, 8, "of an index into each matrix's codebook; 0 for no codebook"),
      integer_key("bits.index", [](Design& d) -> auto& { return d.sparse.format.index_bits; },
                  1, 8, "of an entry's count of skipped rows"),
      integer_key("bits.pointer", [](Design& d) -> auto& { return d.sparse.format.pointer_bits; },
                  4, 24, "of a column pointer"),
      integer_key("bits.activation", [](Design& d) -> auto& { return d.sparse.activation_bits; },
                  2, 16, "of a vector element"),
      choice_key<Placement>("buffers.weights", [](Design& d) -> auto& { return d.sparse.weights; },
                            places, "where weights, pointers and biases wait"),
      choice_key<Placement>("buffers.vectors", [](Design& d) -> auto& { return d.sparse.vectors; },
                            places, "where inputs start and results end"),
      integer_key("buffers.entries", [](Design& d) -> auto& { return d.sparse.buffer_entries; },
                  1, 65'536, "for each PE, in each half of SpmatRead's buffer"),
      integer_key("buffers.pointers", [](Design& d) -> auto& { return d.sparse.buffer_pointers; },
                  1, 65'536, "for each PE, in each half of PtrRead's buffer"),
      power_of_two_key("buffers.sram_bits", [](Design& d) -> auto& { return d.sparse.sram_bits; },
                       32, 1024, "width of a PE's entry memory, with weights on chip"),
      integer_key("sram.entry_kib", [](Design& d) -> auto& { return d.sparse.sram.entry_kib; },
                  0, 1U << 20U, "for each PE, with weights on chip; 0 for what is needed"),
      integer_key("sram.pointer_kib", [](Design& d) -> auto& { return d.sparse.sram.pointer_kib; },
                  0, 1U << 20U, "for each PE, with weights on chip; 0 for what is needed"),
      integer_key("sram.vector_kib", [](Design& d) -> auto& { return d.sparse.sram.vector_kib; },
                  0, 1U << 20U, "for each PE, with per_pe vectors; 0 for what is needed"),
      choice_key<ChainLayout>("vector.layout", [](Design& d) -> auto& { return d.sparse.chain; },
                              {"shared", "per_pe"}, "one chain a channel, or a lane in every PE"),
      integer_key("vector.lanes", [](Design& d) -> auto& { return d.sparse.chain_lanes; },
                  1, 4096, "elements a cycle through a shared chain"),
      integer_key("vector.multipliers", [](Design& d) -> auto& { return d.sparse.multipliers; },
                  2, 8192, "in a shared chain, half in each ElemMul"),
      power_of_two_key("vector.table", [](Design& d) -> auto& { return d.sparse.table_segments; },
                       256, 65'536, "segments in each activation table"),
  };
  // clang-format on
  for (Key& key : keys) {
    key.engines = {EngineKind::sparse};
  }
  return keys;
}

void check_sparse(const Design& design) {
  constexpr std::uint64_t most_places = 1U << 25U;
  const sparse::Params& p = design.sparse;
  const auto check = [](std::string_view what, std::uint64_t places) {
    if (places > most_places) {
      refuse("{} is {}, past the limit of {}", what, with_commas(places), with_commas(most_places));
    }
  };
  check("channels x pes x fifo_depth", std::uint64_t{p.channels} * p.pes * p.fifo_depth);
  check("pes x buffers.entries", std::uint64_t{p.pes} * p.buffer_entries);
  check("pes x buffers.pointers", std::uint64_t{p.pes} * p.buffer_pointers);
  if (p.format.codebook_bits == 1) {
    refuse("bits.codebook must be 0, or 2 or more: code 0 stands for zero");
  }
}

}  // namespace esesim
