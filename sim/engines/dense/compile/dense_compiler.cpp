#include "engines/dense/compile/dense_compiler.hpp"

#include "compile/prune.hpp"

namespace esesim::dense {
namespace {

void add_inputs(const Stimulus& images, CompiledCnn& compiled) {
  const Params& params = compiled.plan.setup.params;
  for (std::size_t port = 0; port < compiled.image.inputs.size(); ++port) {
    Region& region = compiled.image.inputs[port];
    region.bytes.resize(region.size);
    if (params.floating()) {
      encode(images.inputs[port], params.map_bytes(), region.bytes.data());
    } else {
      const std::vector<Value>& fixed = compiled.inputs.values[port];
      encode(std::vector<Operand>(fixed.begin(), fixed.end()), params.map_bytes(),
             region.bytes.data());
    }
  }
}

/// Copies the scales and the functions of the layers that a pass stands for into the pass.
void set_arithmetic(const CompiledCnn& compiled, const PassLayers& fused, Pass& pass) {
  const std::vector<NodeFormat>& formats = compiled.quantised.nodes;
  if (fused.add != fused.first) {
    pass.first = formats[fused.first].requantise;
  }
  if (fused.add) {
    const NodeFormat& add = formats[*fused.add];
    const Node& sum = compiled.network.nodes[*fused.add];
    const std::size_t other = sum.input(1).tensor == fused.residual ? 1 : 0;
    pass.own_scale = add.term_scales.at(1 - other);
    pass.residual_scale = add.term_scales.at(other);
    pass.after_add = add.requantise;
  }
  if (fused.pool) {
    pass.after_pooling = formats[*fused.pool].requantise;
  }
}

void add_program(std::size_t images, CompiledCnn& compiled) {
  const std::vector<Pass>& passes = compiled.plan.passes;
  const ProgramHeader header{
      .images = images, .passes = passes.size(), .table_words = compiled.quantised.tables.size()};
  std::vector<std::uint8_t> bytes;
  for (const std::span<const std::byte> part :
       {std::span<const std::byte>(std::as_bytes(std::span(&header, 1))),
        std::as_bytes(std::span(passes)), std::as_bytes(std::span(compiled.quantised.tables))}) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(part.data());
    bytes.insert(bytes.end(), first, first + part.size());
  }
  MemoryImage& image = compiled.image;
  image.program = image.allocate(bytes.size(), region_alignment);
  image.model.push_back({"program", 0, image.program, bytes.size(), std::move(bytes)});
}

}  // namespace

CompiledCnn compile_dense(Graph cnn, const Stimulus& images, const Design& design,
                          const CompileOptions& options) {
  CompiledCnn compiled{{std::move(cnn)}};
  Graph& network = compiled.network;
  network.loops = {{std::nullopt, 0, network.nodes.size()}};
  Plan& plan = compiled.plan = plan_passes(network, design);
  plan.setup.values = options.values;
  place_maps(network, images.steps, plan, compiled.image);
  for (const Node& node : network.nodes) {
    if (node.has_weights()) {
      Matrix& matrix = network.matrices[node.matrix];
      matrix.seeded = matrix.synthetic();
      matrix.weights = options.values ? dense_weights(network, node, design.seed) : nullptr;
    }
  }
  const auto& params = design.params<Params>();
  compiled.calibrate(images,
                     {.weight_bits = params.weight_bits,
                      .activation_bits = params.map_bits,
                      .table_segments = params.table_segments,
                      .rounds_once = true,
                      .floating = params.floating()},
                     options);
  if (options.values) {
    add_inputs(images, compiled);
  }
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    Pass& pass = plan.passes[index];
    const std::size_t layer = plan.layers[index].first;
    set_arithmetic(compiled, plan.layers[index], pass);
    if (const std::uint64_t size = packed_bytes(pass, params.weight_bytes()); size > 0) {
      pass.weights = compiled.image.allocate(size, region_alignment);
      Region region{network.tensors[layer].name, 0, pass.weights, size};
      if (options.values) {
        region.bytes = pack_weights(pass, compiled, layer, params.weight_bytes());
      }
      compiled.image.model.push_back(std::move(region));
    }
  }
  add_program(images.steps, compiled);
  return compiled;
}

}  // namespace esesim::dense
