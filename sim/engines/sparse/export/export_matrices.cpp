#include "engines/sparse/export/export_matrices.hpp"

#include <fmt/core.h>

#include "common/bits.hpp"
#include "compile/fixed_reference.hpp"
#include "engines/sparse/export/hex_file.hpp"
#include "graph/vector_kernels.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

constexpr unsigned exported_value_bits = 8 * sizeof(Value);

/// A product, with its operand and result in the last step of the first stream.
struct ProductCase {
  Node node;
  Formula formula;
  std::vector<Value> input = {};
  std::vector<Value> result = {};
};

/// Runs the reference again on the first stream, and watches each product.
std::vector<ProductCase> product_cases(const Compiled& compiled) {
  SequenceValues<Value> first_stream;
  for (const std::vector<Value>& values : compiled.inputs.values) {
    first_stream.emplace_back();
    for (std::size_t i = 0; i < values.size(); i += compiled.streams) {
      first_stream.back().push_back(values[i]);
    }
  }
  const Quantised& quantised = compiled.quantised;
  const auto integers = [&](const std::vector<float>& reals, const View& view) {
    std::vector<Value> values(reals.size());
    to_fixed(reals, quantised.scales.of(view), quantised.limit, values.data());
    return values;
  };
  std::vector<ProductCase> cases(compiled.network.matrices.size());
  run_fixed(compiled.network, quantised, first_stream, 1, compiled.steps,
            [&](const NodeStep& step) {
              if (const Node& node = compiled.network.nodes[step.node]; node.op == Op::product) {
                cases[node.matrix] = {node, quantised.nodes[step.node].formula,
                                      integers(step.inputs[0], node.input(0)),
                                      integers(step.result, node.result)};
              }
            });
  return cases;
}

/// A region of the memory image, read as rows of one field for each PE.
class FieldRows {
 public:
  FieldRows(const Region& region, std::size_t pes, unsigned bits) : pes_(pes), bits_(bits) {
    bytes_.resize(region.bytes.size() + bit_field_slack);
    std::ranges::copy(region.bytes, bytes_.begin());
  }
  [[nodiscard]] std::uint32_t at(std::uint64_t row, std::size_t pe) const {
    return read_bits(bytes_.data(), (row * pes_ + pe) * bits_, bits_);
  }

 private:
  std::vector<std::uint8_t> bytes_;
  std::size_t pes_;
  unsigned bits_;
};

/// Takes each PE's share out of the memory image, and joins its blocks. Returns the entry counts.
std::vector<std::uint32_t> write_pe_files(ExportFolder& folder, const std::string& prefix,
                                          const Compiled& compiled, const sparse::Params& params,
                                          std::size_t matrix, const sparse::Block* first_block) {
  const std::vector<Region>& regions = compiled.executable.image.model;
  const unsigned entry_bits = params.format.entry_bits();
  const FieldRows entries(regions[matrix], params.pes, entry_bits);
  const FieldRows pointers(regions[compiled.network.matrices.size() + matrix], params.pes,
                           params.format.pointer_bits);
  const std::size_t columns = compiled.network.matrices[matrix].columns;
  std::vector<std::uint32_t> counts;
  for (std::size_t pe = 0; pe < params.pes; ++pe) {
    HexFile entry_file(folder.add(fmt::format("{}/pe{}.entries.hex", prefix, pe)), entry_bits);
    std::vector<std::uint32_t> joined = {0};
    std::uint64_t pointer_row = 0;
    for (const sparse::Block* block = first_block; joined.size() <= columns;
         ++block, ++pointer_row) {
      const std::uint32_t before = joined.back();
      while (joined.size() <= block->end_column) {
        joined.push_back(before + pointers.at(++pointer_row, pe));
      }
      for (std::uint32_t row = 0; row < joined.back() - before; ++row) {
        entry_file.add(entries.at(block->first_row + row, pe));
      }
    }
    entry_file.commit();
    write_hex(folder.add(fmt::format("{}/pe{}.pointers.hex", prefix, pe)), 32, joined);
    counts.push_back(joined.back());
  }
  return counts;
}

}  // namespace

Json export_matrices(ExportFolder& folder, const Compiled& compiled, const sparse::Params& params) {
  const Executable& executable = compiled.executable;
  std::vector<std::uint32_t> first_blocks(compiled.network.matrices.size());
  for (std::size_t phase = 0; phase < executable.phases.size(); ++phase) {
    if (const auto matrix = executable.phases[phase].matrix) {
      first_blocks[*matrix] = executable.program.phases[phase].product.first_block;
    }
  }
  const Scales& scales = compiled.quantised.scales;
  Json list = Json::array();
  for (const ProductCase& product : product_cases(compiled)) {
    const std::size_t index = product.node.matrix;
    const Matrix& matrix = compiled.network.matrices[index];
    const QuantisedMatrix& weights = compiled.quantised.matrices[index];
    const std::string prefix = "matrices/" + export_file_name(list.size(), matrix.name);
    std::vector<std::int64_t> sums(matrix.rows);
    fixed_product(*matrix.weights, weights.values.data(), 0, matrix.rows, product.input.data(), 1,
                  sums.data());
    write_hex(folder.add(prefix + "/input.hex"), exported_value_bits, product.input);
    write_hex(folder.add(prefix + "/sums.hex"), 48, sums);
    write_hex(folder.add(prefix + "/result.hex"), exported_value_bits, product.result);
    if (!weights.codebook.empty()) {
      write_hex(folder.add(prefix + "/codebook.hex"), exported_value_bits, weights.codebook);
    }
    const auto counts = write_pe_files(folder, prefix, compiled, params, index,
                                       &executable.program.blocks[first_blocks[index]]);
    list.push_back({{"name", matrix.name},
                    {"folder", prefix},
                    {"rows", matrix.rows},
                    {"columns", matrix.columns},
                    {"nonzeros", matrix.weights->nonzeros()},
                    {"entries", executable.matrices[index].entries},
                    {"pe_entries", counts},
                    {"weight_fraction_bits", scales.matrices[index]},
                    {"input_fraction_bits", scales.of(product.node.input(0))},
                    {"result_fraction_bits", scales.of(product.node.result)},
                    {"shift", product.formula.scales[0].right}});
  }
  return list;
}

}  // namespace esesim
