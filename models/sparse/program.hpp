#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/vector_math.hpp"

/// The scheduler's program. Every record is plain data, stored in the memory image as it is here.
///
/// A stream is one independent input, such as one utterance, and a channel works on one at a time.
/// A round gives each channel a stream and runs the whole program. The program is a list of loops,
/// a loop repeats its phases for each step, and a phase is the work between two barriers.
namespace esesim::sparse {

/// A stretch of bytes.
struct Extent {
  std::uint64_t start = 0;
  std::uint64_t bytes = 0;
};

/// Columns whose entries start on one row of the weight stream, for every PE. Its pointers count
/// from that row, and take one row of the pointer stream for each column and one more.
struct Block {
  std::uint32_t first_column = 0;
  std::uint32_t end_column = 0;
  std::uint32_t first_row = 0;
  std::uint32_t rows = 0;
};

/// A matrix times a vector. The sums stay in a result buffer until the next phase drains it.
struct Product {
  std::uint32_t rows = 0;  ///< It is 0 if the phase has no product.
  std::uint32_t columns = 0;
  std::uint32_t source = 0;  ///< The vector's address in the vector memory.
  std::uint32_t first_block = 0;
  std::uint32_t codebook = 0;  ///< Where the codebook starts among the tables.
  std::uint32_t bank = 0;      ///< The result buffer that takes the sums.
};

/// The stages of the vector chain, in order.
enum ChainStage : std::uint8_t { assemble, elem_mul0, adder_tree, activation, elem_mul1 };
inline constexpr std::size_t stages = 5;

/// Where a vector operation finds one of its terms.
struct OperandAddress {
  std::uint32_t constant = 0;  ///< 1 for the phase's constants, 0 for the vector memory.
  std::uint32_t address = 0;   ///< For Assemble, this is the result buffer.
};

/// What one stage of the vector chain does in a phase.
struct VectorOp {
  Formula formula;
  std::array<OperandAddress, max_terms> operands = {};
  std::uint32_t result = 0;
  std::uint32_t length = 0;        ///< It is 0 if the stage has no work in this phase.
  std::uint32_t stays_behind = 0;  ///< A bit for each earlier stage that it may not overtake.
};

/// Moves elements, for all channels, between memory and the vector memories.
struct Transfer {
  Address start = 0;
  std::uint64_t round_stride = 0;
  std::int64_t step_stride = 0;
  std::int64_t outer_stride = 0;  ///< It is taken after every `inner_steps` steps.
  std::uint64_t inner_steps = 1;
  /// The address in the vector memory.
  std::uint32_t vector = 0;
  std::uint32_t length = 0;
  std::uint32_t port = 0;
  std::uint32_t fenced = 0;  ///< 1 if a load must wait for the stores of earlier loops.

  [[nodiscard]] std::uint64_t bytes(std::size_t channels) const {
    return length * channels * sizeof(Value);
  }
  [[nodiscard]] Address address(std::uint64_t round, std::uint64_t step) const {
    return start + round * round_stride + step / inner_steps * static_cast<Address>(outer_stride) +
           step % inner_steps * static_cast<Address>(step_stride);
  }
};

/// Consecutive records in one of the program's lists.
struct RecordRange {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// A phase first loads its inputs. Then it runs at most one product and, beside it, at most one
/// operation in each stage of the chain. Last it stores its results.
struct Phase {
  Extent weights;  ///< These three count from the start of their regions in `Header`.
  Extent pointers;
  Extent constants;
  RecordRange loads;
  RecordRange stores;
  Product product;
  std::array<VectorOp, stages> vector = {};
  std::uint32_t state = 0;      ///< The state of the scheduler that reports and waveforms show.
  std::uint32_t ends_step = 0;  ///< 1 if its stores are the last of a step of a timed loop.
};

struct Loop {
  RecordRange phases;
  std::uint32_t steps = 1;
  std::uint32_t timed = 0;  ///< 1 if it repeats for each of the run's steps.
};

struct Header {
  static constexpr std::uint64_t current_magic = 0x01'6d'69'73'65'73'65'00;  // "esesim", 1

  std::uint64_t magic = current_magic;
  std::uint64_t bytes = 0;     ///< The size of the whole program.
  std::uint64_t hardware = 0;  ///< The `signature` of the design that it was compiled for.
  std::uint64_t streams = 0;
  std::uint64_t rounds = 0;
  std::uint64_t vector_elements = 0;
  Extent weights;  ///< These three are the regions of memory that hold the model.
  Extent pointers;
  Extent constants;
};

struct Program {
  Header header;
  std::vector<Loop> loops;
  std::vector<Phase> phases;
  std::vector<Block> blocks;
  std::vector<Transfer> transfers;
  std::vector<std::int32_t> tables;  ///< The activation tables and the codebooks.

  [[nodiscard]] std::span<const Transfer> transfers_in(RecordRange range) const {
    return std::span(transfers).subspan(range.first, range.count);
  }
};

struct Setup;
/// A hash that changes with anything that the layout of a memory image depends on.
std::uint64_t signature(const Setup& setup);

std::vector<std::uint8_t> serialise(Program program);
Program deserialise(std::span<const std::byte> bytes);

/// A position in a program's run. Each round goes through every loop, and each step through the
/// loop's phases.
class Cursor {
 public:
  explicit Cursor(const Program& program) : program_(&program) {}

  [[nodiscard]] bool ended() const { return round == program_->header.rounds; }
  [[nodiscard]] const Loop& current_loop() const { return program_->loops[loop]; }
  [[nodiscard]] std::size_t phase_index() const { return current_loop().phases.first + offset; }
  [[nodiscard]] const Phase& phase() const { return program_->phases[phase_index()]; }
  [[nodiscard]] bool starts_loop() const { return step == 0 && offset == 0; }
  void advance();

  std::uint64_t round = 0;
  std::uint32_t loop = 0;
  std::uint32_t step = 0;
  /// The phase, counted from the first of its loop.
  std::uint32_t offset = 0;

 private:
  const Program* program_;
};

}  // namespace esesim::sparse
