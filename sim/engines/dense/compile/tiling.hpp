#pragma once

#include "dense/program.hpp"
#include "dense/setup.hpp"

namespace esesim::dense {

/// What tiles of some size take of each bank.
struct TileWords {
  std::uint64_t input = 0;
  std::uint64_t weight = 0;
  std::uint64_t output = 0;
  std::uint64_t line = 0;  ///< of a convolver's line FIFOs
};

TileWords tile_words(const Pass& pass, const EngineShape& engine);

/// Whether the smallest tile fits the buffers.
bool can_tile(Pass pass, const EngineShape& engine, const Params& params);

/// Sets the blocks of maps and the tile that fits the buffers and loads the least. In a pipeline
/// the buffers are built to fit, and a tile is as few whole rows as fill the engine.
void choose_tiles(Pass& pass, const EngineShape& engine, const Params& params);

}  // namespace esesim::dense
