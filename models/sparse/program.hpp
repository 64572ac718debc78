#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "common/vector_math.hpp"

/// The scheduler's program. Every record is plain data, stored in the memory image as it is here.
namespace esesim::sparse {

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

/// Sums of a matrix times a vector. They stay in a result buffer until the next phase drains it.
struct Product {
  std::uint32_t rows = 0;  ///< 0: the phase has no product
  std::uint32_t columns = 0;
  std::uint32_t source = 0;  ///< in the vector memory
  std::uint32_t first_block = 0;
  std::uint32_t codebook = 0;  ///< first word, among the tables
  std::uint32_t bank = 0;      ///< result buffer
};

/// The vector chain, in order.
enum Stage : std::uint8_t { assemble, elem_mul0, adder_tree, activation, elem_mul1 };
inline constexpr std::size_t stages = 5;

struct Operand {
  std::uint32_t constant = 0;  ///< 1: among the phase's constants; 0: in the vector memory
  std::uint32_t address = 0;   ///< for Assemble, the result buffer
};

struct VectorOp {
  Formula formula;
  std::array<Operand, most_terms> operands = {};
  std::uint32_t result = 0;
  std::uint32_t length = 0;   ///< 0: the unit rests in this phase
  std::uint32_t follows = 0;  ///< a bit for each earlier stage that this one may not overtake
};

/// Moves elements, for all channels, between memory and the vector memories.
struct Transfer {
  Address start = 0;
  std::uint64_t round_stride = 0;
  std::int64_t step_stride = 0;
  std::int64_t outer_stride = 0;  ///< taken after every `inner_steps` steps
  std::uint64_t inner_steps = 1;
  std::uint32_t vector = 0;
  std::uint32_t length = 0;
  std::uint32_t port = 0;
  std::uint32_t fenced = 0;  ///< a load of what an earlier loop stored

  [[nodiscard]] std::uint64_t bytes(std::size_t channels) const {
    return length * channels * sizeof(Value);
  }
  [[nodiscard]] Address address(std::uint64_t round, std::uint64_t step) const {
    return start + round * round_stride + step / inner_steps * static_cast<Address>(outer_stride) +
           step % inner_steps * static_cast<Address>(step_stride);
  }
};

struct Range {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// Loads; then at most one product and one operation for each stage, side by side; then stores.
struct Phase {
  Extent weights;  ///< each within its region
  Extent pointers;
  Extent constants;
  Range loads;
  Range stores;
  Product product;
  std::array<VectorOp, stages> vector = {};
  std::uint32_t state = 0;      ///< the state of the flow to which it belongs
  std::uint32_t ends_step = 0;  ///< its stores are the last of a step of a timed loop
};

struct Loop {
  Range phases;
  std::uint32_t steps = 1;
  std::uint32_t timed = 0;  ///< it repeats for each of the run's steps
};

struct Header {
  static constexpr std::uint64_t current_magic = 0x01'6d'69'73'65'73'65'00;  // "esesim", 1

  std::uint64_t magic = current_magic;
  std::uint64_t bytes = 0;     ///< of the whole program
  std::uint64_t hardware = 0;  ///< `signature` of the design for which it was compiled
  std::uint64_t streams = 0;
  std::uint64_t rounds = 0;
  std::uint64_t vector_elements = 0;
  Extent weights;  ///< regions of memory
  Extent pointers;
  Extent constants;
};

struct Program {
  Header header;
  std::vector<Loop> loops;
  std::vector<Phase> phases;
  std::vector<Block> blocks;
  std::vector<Transfer> transfers;
  std::vector<std::int32_t> tables;  ///< activation segments and codebooks

  [[nodiscard]] std::span<const Transfer> transfers_in(Range range) const {
    return std::span(transfers).subspan(range.first, range.count);
  }
};

struct Setup;
/// Changes with anything that the layout of a memory image depends on.
std::uint64_t signature(const Setup& setup);

std::vector<std::uint8_t> serialise(Program program);
Program deserialise(std::span<const std::byte> bytes);

/// A place in a program's run: each round goes through every loop, and each step through the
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
  std::uint32_t offset = 0;

 private:
  const Program* program_;
};

}  // namespace esesim::sparse
