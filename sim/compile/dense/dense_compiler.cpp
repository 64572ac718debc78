#include "compile/dense/dense_compiler.hpp"

#include "compile/dense/placement.hpp"
#include "compile/dense/weight_layout.hpp"

namespace esesim::dense {
namespace {

constexpr std::uint64_t region_alignment = 1024;

/// Runs the float network, and gives the ranges that the scales are to fit.
MapRanges calibrate(Cnn& cnn, const Images& images, unsigned seed, const CompileOptions& options,
                    CompiledCnn& compiled) {
  if (!options.values) {
    std::ranges::for_each(cnn.layers, [](CnnLayer& layer) { layer.weights = nullptr; });
    return {std::vector<float>(cnn.maps.size(), 1), std::vector<float>(cnn.layers.size(), 1)};
  }
  for (CnnLayer& layer : cnn.layers) {
    if (layer.kind == CnnLayer::Kind::convolution) {
      layer.weights = weights_of(cnn, layer, seed);
    }
  }
  FloatRun run = run_float(cnn, images);
  compiled.float_outputs = std::move(run.outputs);
  return options.calibration != nullptr ? run_float(cnn, *options.calibration).ranges : run.ranges;
}

void add_inputs(const Cnn& cnn, const Images& images, CompiledCnn& compiled) {
  const Params& params = compiled.plan.setup.params;
  const Formats& formats = compiled.formats;
  PortValues inputs = images.maps;
  for (std::size_t port = 0; port < inputs.size(); ++port) {
    if (formats.fixed) {
      compiled.input_saturations += round_to_fixed(
          inputs[port], formats.fraction_bits[cnn.inputs[port].map], params.map_bits);
    }
    Region& region = compiled.image.inputs[port];
    region.bytes.resize(region.size);
    encode(inputs[port], params.map_bytes(), region.bytes.data());
  }
  compiled.exact_outputs = formats.fixed || !formats.tables.empty()
                               ? run_exact(cnn, formats, std::move(inputs), images.count())
                               : compiled.float_outputs;
}

void set_arithmetic(const Cnn& cnn, const Formats& formats, const PassLayers& fused, Pass& pass) {
  if (fused.add != fused.first) {
    pass.first = formats.layers[fused.first].finish;
  }
  if (fused.add) {
    const LayerFormat& add = formats.layers[*fused.add];
    const std::size_t other = cnn.layers[*fused.add].inputs[1] == fused.residual ? 1 : 0;
    pass.own_scale = add.term_scales.at(1 - other);
    pass.residual_scale = add.term_scales.at(other);
    pass.after_add = add.finish;
  }
  if (fused.pool) {
    pass.after_pooling = formats.layers[*fused.pool].finish;
  }
}

void add_program(std::size_t images, CompiledCnn& compiled) {
  const std::vector<Pass>& passes = compiled.plan.passes;
  const ProgramHeader header{
      .images = images, .passes = passes.size(), .table_words = compiled.formats.tables.size()};
  std::vector<std::uint8_t> bytes;
  for (const std::span<const std::byte> part :
       {std::span<const std::byte>(std::as_bytes(std::span(&header, 1))),
        std::as_bytes(std::span(passes)), std::as_bytes(std::span(compiled.formats.tables))}) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(part.data());
    bytes.insert(bytes.end(), first, first + part.size());
  }
  MemoryImage& image = compiled.image;
  image.program = image.allocate(bytes.size(), region_alignment);
  image.model.push_back({"program", 0, image.program, bytes.size(), std::move(bytes)});
}

}  // namespace

CompiledCnn compile_dense(Cnn cnn, const Images& images, const Design& design,
                          const CompileOptions& options) {
  CompiledCnn compiled;
  Plan& plan = compiled.plan = plan_passes(cnn, design);
  plan.setup.values = options.values;
  place_maps(cnn, images.count(), plan, compiled.image);
  compiled.ranges = calibrate(cnn, images, design.seed, options, compiled);
  compiled.formats = quantise(cnn, compiled.ranges, design.dense);
  if (options.values) {
    add_inputs(cnn, images, compiled);
  }
  const unsigned each = design.dense.weight_bytes();
  for (std::size_t index = 0; index < plan.passes.size(); ++index) {
    Pass& pass = plan.passes[index];
    CnnLayer& layer = cnn.layers[plan.layers[index].first];
    set_arithmetic(cnn, compiled.formats, plan.layers[index], pass);
    if (const std::uint64_t size = packed_bytes(pass, each); size > 0) {
      pass.weights = compiled.image.allocate(size, region_alignment);
      compiled.image.model.push_back(
          {layer.name, 0, pass.weights, size,
           options.values ? pack_weights(pass, layer, each) : std::vector<std::uint8_t>()});
      layer.weights = nullptr;
    }
  }
  add_program(images.count(), compiled);
  return compiled;
}

}  // namespace esesim::dense
