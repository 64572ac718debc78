#include "engines/sparse/formats/weight_format.hpp"

#include <utility>

#include "common/bits.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

class Encoder {
 public:
  Encoder(const Matrix& matrix, const sparse::Setup& setup)
      : name_(matrix.name),
        pattern_(*matrix.weights),
        params_(setup.params),
        pes_(setup.params.pes),
        columns_(pattern_.columns()),
        most_pointer_((1U << params_.format.pointer_bits) - 1),
        most_rows_(setup.weights_resident() ? most_pointer_
                                            : std::min(most_pointer_, params_.buffer_entries)) {}

  EncodedMatrix run(const QuantisedMatrix& weights) {
    check_size("pointers", ceil_div((columns_ + 1) * params_.pointer_row_bits(), 8));
    cursors_.resize(std::min(pes_, pattern_.rows()) * columns_);
    const unsigned index_bits = params_.format.index_bits;
    for (std::size_t pe = 0; pe < used_pes(); ++pe) {
      each_weight(pe, [=](std::uint32_t& count, std::uint32_t skipped, std::size_t /*index*/) {
        count += 1 + (skipped >> index_bits);
      });
    }
    cut_blocks();
    write_pointers();
    if (const unsigned bits = params_.format.entry_bits(); bits <= 8) {
      write_entries<std::uint8_t>(weights);
    } else if (bits <= 16) {
      write_entries<std::uint16_t>(weights);
    } else {
      write_entries<std::uint32_t>(weights);
    }
    return std::move(encoded_);
  }

 private:
  /// Visits a PE's non-zeros, each with its column's cursor and the rows skipped before it.
  template <class Visit>
  void each_weight(std::size_t pe, const Visit& visit) {
    next_rows_.assign(columns_, 0);
    std::uint32_t* next_row = next_rows_.data();
    std::uint32_t* cursors = &cursors_[pe * columns_];
    std::uint32_t local_row = 0;
    for (std::size_t row = pe; row < pattern_.rows(); row += pes_, ++local_row) {
      std::size_t index = pattern_.row_start(row);
      for (const std::uint32_t column : pattern_.row_columns(row)) {
        visit(cursors[column], local_row - std::exchange(next_row[column], local_row + 1), index++);
      }
    }
  }

  void cut_blocks() {
    std::vector<std::uint32_t> filled(used_pes());
    sparse::Block block;
    for (std::uint32_t column = 0; column < columns_; ++column) {
      std::uint32_t longest = 0;
      std::uint32_t rows = 0;
      for (std::size_t pe = 0; pe < filled.size(); ++pe) {
        const std::uint32_t count = cursors_[pe * columns_ + column];
        longest = std::max(longest, count);
        rows = std::max(rows, filled[pe] += count);
        encoded_.entry_count += count;
      }
      if (longest > most_pointer_) {
        refuse(
            "a PE holds {} entries of column {} of {}, more than its pointers can count; raise "
            "bits.pointer or pes",
            longest, column, name_);
      }
      if (rows > most_rows_ && column > block.first_column) {
        encoded_.blocks.push_back(block);
        check_size("entries", ceil_div(block.first_row * params_.entry_row_bits(), 8));
        block = {.first_column = column, .first_row = block.first_row + block.rows};
        rows = longest;
        for (std::size_t pe = 0; pe < filled.size(); ++pe) {
          filled[pe] = cursors_[pe * columns_ + column];
        }
      }
      block.end_column = column + 1;
      block.rows = rows;
    }
    encoded_.blocks.push_back(block);
  }

  /// Also turns each count into the stream row of the column's first entry.
  void write_pointers() {
    const std::uint64_t row_bits = params_.pointer_row_bits();
    allocate("pointers", encoded_.pointers, (columns_ + encoded_.blocks.size()) * row_bits);
    std::vector<std::uint32_t> pointers(used_pes());
    std::uint64_t row = 0;
    for (const sparse::Block& block : encoded_.blocks) {
      std::ranges::fill(pointers, 0);
      ++row;
      for (std::size_t column = block.first_column; column < block.end_column; ++column, ++row) {
        for (std::size_t pe = 0; pe < pointers.size(); ++pe) {
          pointers[pe] +=
              std::exchange(cursors_[pe * columns_ + column], block.first_row + pointers[pe]);
          write_bits(encoded_.pointers.data(), row * row_bits + pe * params_.format.pointer_bits,
                     pointers[pe]);
        }
      }
    }
    encoded_.pointers.resize(encoded_.pointers.size() - bit_field_slack);
  }

  /// A PE's entries are scattered, so they go to a lane of their own, which the cache can hold.
  /// Several lanes at a time are then woven into the stream.
  template <class Entry>
  void write_entries(const QuantisedMatrix& weights) {
    const sparse::Block& last = encoded_.blocks.back();
    const std::size_t rows = std::size_t{last.first_row} + last.rows;
    allocate("entries", encoded_.entries, rows * params_.entry_row_bits());
    std::vector<std::uint8_t> codes(weights.codebook.empty() ? 0 : 1U << 16U);
    for (std::size_t code = weights.codebook.size(); code-- > 0;) {
      codes[static_cast<std::uint16_t>(weights.codebook[code])] = static_cast<std::uint8_t>(code);
    }
    const std::size_t group = ceil_div(used_pes(), 8);
    std::vector<Entry> lanes(group * rows);
    for (std::size_t first = 0; first < used_pes(); first += group) {
      const std::size_t count = std::min(group, used_pes() - first);
      for (std::size_t lane = 0; lane < count; ++lane) {
        fill_lane(first + lane, weights.values.data(), codes,
                  std::span(lanes).subspan(lane * rows, rows));
      }
      weave(lanes.data(), rows, first, count);
    }
    encoded_.entries.resize(encoded_.entries.size() - bit_field_slack);
  }

  /// The lane starts as fillers; weights are written among them, and zeros over each block's end.
  template <class Entry>
  void fill_lane(std::size_t pe, const Value* values, std::span<const std::uint8_t> codes,
                 std::span<Entry> lane) {
    const unsigned index_bits = params_.format.index_bits;
    const std::uint32_t longest_skip = (1U << index_bits) - 1;
    const std::uint32_t weight_mask = (1U << params_.format.weight_bits) - 1;
    std::ranges::fill(lane, static_cast<Entry>(longest_skip));
    each_weight(pe, [=](std::uint32_t& row, std::uint32_t skipped, std::size_t index) {
      const auto weight = static_cast<std::uint16_t>(values[index]);
      const std::uint32_t code = codes.empty() ? weight & weight_mask : codes[weight];
      row += 1 + (skipped >> index_bits);
      lane[row - 1] = static_cast<Entry>(code << index_bits | (skipped & longest_skip));
    });
    for (const sparse::Block& block : encoded_.blocks) {
      std::fill(lane.begin() + cursors_[pe * columns_ + block.end_column - 1],
                lane.begin() + block.first_row + block.rows, 0);
    }
  }

  template <class Entry>
  void weave(const Entry* lanes, std::size_t rows, std::size_t first_pe, std::size_t count) {
    const unsigned bits = params_.format.entry_bits();
    const std::size_t pes = pes_;
    std::uint8_t* bytes = encoded_.entries.data();
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t lane = 0, place = row * pes + first_pe; lane < count; ++lane, ++place) {
        const Entry& entry = lanes[lane * rows + row];
        if (bits == 8 * sizeof(Entry)) {
          std::memcpy(bytes + place * sizeof(Entry), &entry, sizeof(Entry));
        } else {
          write_bits(bytes, place * bits, entry);
        }
      }
    }
  }

  void allocate(std::string_view what, std::vector<std::uint8_t>& bytes, std::uint64_t bits) const {
    check_size(what, ceil_div(bits, 8));
    bytes.resize(ceil_div(bits, 8) + bit_field_slack);
  }
  void check_size(std::string_view what, std::uint64_t bytes) const {
    if (bytes > most_stream_bytes) {
      refuse("on {} PEs, the {} of {} are past the limit of {} MiB", pes_, what, name_,
             most_stream_bytes >> 20U);
    }
  }
  [[nodiscard]] std::size_t used_pes() const { return cursors_.size() / columns_; }

  const std::string& name_;
  const SparseMatrix& pattern_;
  const sparse::Params& params_;
  std::size_t pes_;
  std::size_t columns_;
  std::uint32_t most_pointer_;
  std::uint32_t most_rows_;
  std::vector<std::uint32_t>
      cursors_;  ///< [PE][column]: first a count of entries, then a stream row
  std::vector<std::uint32_t> next_rows_;
  EncodedMatrix encoded_;
};

}  // namespace

EncodedMatrix encode(const Matrix& matrix, const QuantisedMatrix& weights,
                     const sparse::Setup& setup) {
  return Encoder(matrix, setup).run(weights);
}

}  // namespace esesim
