#pragma once

#include <verilated.h>

#include <cstring>

#include "common/bits.hpp"
#include "rtl/test_matrix.hpp"

namespace esesim::test {

/// Works the pins of a Verilated `sparse_channel`, or of a wrapper with the same ones.
template <class Model>
class ChannelDriver {
 public:
  /// Registers and RAMs start with random contents, where the model was built to allow that.
  explicit ChannelDriver(const sparse::Params& params) : params_(params) {
    pins.start = pins.pointer_write = pins.entry_write = pins.block_write = pins.drain = 0;
    pins.act_valid = pins.act_none = 0;
    pins.pointer_origin = pins.entry_origin = 0;
    pins.reset = 1;
    tick();
    tick();
    pins.reset = 0;
  }

  /// Ends a cycle, and with it every strobe.
  void tick() {
    pins.clk = 0;
    pins.eval();
    pins.clk = 1;
    pins.eval();
    pins.start = pins.pointer_write = pins.entry_write = pins.block_write = pins.drain = 0;
  }

  void write_pointers(const TestMatrix& matrix, std::size_t row) {
    pins.pointer_write = 1;
    set_row(pins.pointer_data, matrix.encoded.streams[index_stream], row,
            params_.pointer_row_bits());
  }
  void write_entries(const TestMatrix& matrix, std::size_t row) {
    pins.entry_write = 1;
    set_row(pins.entry_data, matrix.encoded.streams[weight_stream], row, params_.entry_row_bits());
  }

  /// Sets the block table and the codebook, and clears the sums. This takes cycles.
  void prepare(const TestMatrix& matrix) {
    for (std::size_t index = 0; index < matrix.encoded.blocks.size(); ++index) {
      pins.block_write = 1;
      pins.block_index = index;
      pins.block_last_column = matrix.encoded.blocks[index].end_column - 1;
      pins.block_first_row = matrix.encoded.blocks[index].first_row;
      tick();
    }
    std::vector<std::uint8_t> table(sizeof pins.codebook + bit_field_slack);
    const unsigned bits = params_.format.weight_bits;
    for (std::size_t code = 0; code < matrix.weights.codebook.size(); ++code) {
      write_bits(table.data(), code * bits, matrix.weights.codebook[code] & ((1U << bits) - 1));
    }
    std::copy_n(table.begin(), sizeof pins.codebook, bytes_of(pins.codebook).begin());
    drain(matrix.pattern->rows());
  }

  /// Reads the sums and clears them. This takes cycles.
  std::vector<std::int64_t> drain(std::size_t rows) {
    constexpr std::size_t sum_bytes = 6;
    std::vector<std::int64_t> sums(rows);
    for (std::size_t row = 0; row < rows; ++row) {
      if (row % params_.pes == 0) {
        pins.drain = 1;
        pins.drain_row = row / params_.pes;
        tick();
      }
      std::memcpy(&sums[row], &bytes_of(pins.drain_sums)[row % params_.pes * sum_bytes], sum_bytes);
      sums[row] = (sums[row] << 16) >> 16;
    }
    return sums;
  }

 private:
  struct Context : VerilatedContext {
    Context() {
      threads(1);
      randReset(2);
      randSeed(1);
    }
  };

  /// A port of any width is an integer or an array of them, least significant first.
  template <class Pin>
  static std::span<std::uint8_t> bytes_of(Pin& pin) {
    return {reinterpret_cast<std::uint8_t*>(&pin), sizeof pin};
  }

  template <class Pin>
  static void set_row(Pin& pin, std::span<const std::uint8_t> stream, std::size_t row,
                      std::uint64_t row_bits) {
    const std::span<std::uint8_t> bytes = bytes_of(pin);
    std::ranges::fill(bytes, 0);
    for (std::uint64_t bit = 0, from = row * row_bits; bit < row_bits; ++bit, ++from) {
      bytes[bit / 8] |= ((stream[from / 8] >> (from % 8)) & 1U) << (bit % 8);
    }
  }

  sparse::Params params_;
  Context context_;

 public:
  Model pins{&context_};
};

}  // namespace esesim::test
