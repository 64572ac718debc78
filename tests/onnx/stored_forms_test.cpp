// Graphs as tools leave them: quantised, fused, out of order, or without their weights.
#include "onnx/graphs.hpp"
#include "support/catch.hpp"
#include "support/numpy.hpp"

namespace esesim::test {
namespace {

std::string graph_of_two(const std::string& nodes) {
  return graph_bytes("(float[1,2] x) => (float y) {" + nodes + "}",
                     {{"w", {{2, 2}, {0.3F, -2, 1, 0.6F}}},
                      {"half", {{}, {0.5F}}},
                      {"zero", {{}, {0}}},
                      {"two", {{}, {2}}},
                      {"scales", list_of({0.5F, 0.25F})}});
}

/// What some nodes make of [3, -1].
std::vector<float> result_of(const std::string& nodes) {
  const Sandbox box;
  box.write("m.onnx", graph_of_two(nodes));
  return float_outputs(box.path("m.onnx"), {{"", {{1, 2}, {3, -1}}}}).at("y").values;
}

TEST_CASE("quantised weights are the real numbers that they stand for") {
  const std::string codes =
      "q = Constant<value = int8[2,2] {3, 9, -1, 5}>()\n z = Constant<value = int8 {1}>()\n";
  CHECK(result_of(codes + "v = DequantizeLinear(q, scales, z)\n y = MatMul(x, v)") ==
        std::vector{4.0F, 5.0F});
  CHECK(result_of(codes + R"(a, s, p = DynamicQuantizeLinear(x)
      m = MatMulInteger(a, q, p, z) f = Cast<to = 1>(m) k = Mul(s, scales) y = Mul(f, k))") ==
        std::vector{4.0F, 5.0F});
  CHECK(result_of(codes + "y = com.microsoft.DynamicQuantizeMatMul(x, q, scales, z)") ==
        std::vector{4.0F, 5.0F});
  // Two signed bits hold -1, -0.5, 0 and 0.5.
  CHECK(result_of("v = onnx.brevitas.Quant(w, half, zero, two)\n y = MatMul(x, v)") ==
        std::vector{1.0F, -3.5F});
}

TEST_CASE(
    "quantised activations keep their range, and are rounded only if they are used as integers") {
  const std::string quantise = "q = QuantizeLinear(x, half)\n";
  CHECK(result_of(quantise + "y = DequantizeLinear(q, half)") == std::vector{3.0F, 0.0F});
  CHECK(result_of(quantise + "y = DequantizeLinear(q, two)") == std::vector{12.0F, 0.0F});
  CHECK(result_of("q = QuantizeLinear(x, two)\n y = Cast<to = 1>(q)") == std::vector{2.0F, 0.0F});
}

TEST_CASE("an axis along which the scales change is not taken for the batch") {
  const Sandbox box;
  const auto with_input = [&](const std::string& shape, const std::string& attributes,
                              const Array& scales) {
    box.write("m.onnx", graph_bytes(fmt::format("(uint8[{}] x) => (float y) {{ y = "
                                                "DequantizeLinear<{}>(x, scales) }}",
                                                shape, attributes),
                                    {{"scales", scales}}, 21));
    return box.path("m.onnx");
  };
  const Arrays ones = {{"", {{1, 4, 1, 2}, std::vector(8, 1.0F)}}};
  const Array blocks = {{1, 2, 1, 2}, {1, 2, 3, 4}};
  CHECK(float_outputs(with_input("1,4,1,2", "block_size = 2", blocks), ones).at("y").values ==
        std::vector<float>{1, 2, 1, 2, 3, 4, 3, 4});
  CHECK(float_outputs(with_input("1,4,1,2", "axis = 1", list_of({1, 2, 3, 4})), ones)
            .at("y")
            .values == std::vector<float>{1, 1, 2, 2, 3, 3, 4, 4});
  CHECK(contains(refusal_of(with_input("N,2", "axis = 0, block_size = 2", {{2, 2}, {1, 2, 3, 4}})),
                 "its blocks lie along the batch or time axis"));
}

TEST_CASE("each of several scales meets the elements that its own node gives it") {
  const Sandbox box;
  const auto of_square = [&](const std::string& nodes) {
    box.write("m.onnx", graph_bytes("(float[2,2] x) => (float y) {" + nodes + "}",
                                    {{"one", {{}, {1}}}, {"s", list_of({0.25F, 1})}}));
    return float_outputs(box.path("m.onnx"), {{"", {{2, 2}, {1, 2, 3, 4}}}}).at("y").values;
  };
  CHECK(of_square("q = QuantizeLinear(x, s) t = Transpose(q) y = DequantizeLinear(t, s)") ==
        std::vector<float>{1, 12, 0.5F, 4});
  CHECK(of_square("q = QuantizeLinear<axis = 0>(x, s) y = DequantizeLinear(q, s)") ==
        std::vector<float>{1, 8, 0.75F, 4});
  CHECK(of_square(R"(v = Constant<value = uint8[2,2] {4, 8, 12, 4}>()
      z = Constant<value = uint8 {0}>() q = QuantizeLinear(x, one, z)
      p = QLinearMatMul(q, s, z, v, one, z, one, z) y = Cast<to = 1>(p))") ==
        std::vector<float>{7, 4, 60, 40});
}

TEST_CASE("a product over the batch is not taken for that of a shape") {
  const Sandbox box;
  box.write("m.onnx", graph_bytes(R"((float[N,2] x) => (float y) {
      s = Shape(x) n = Gather(s, i_zero) e = Expand(i_two, n) p = ReduceProd(e)
      f = Cast<to = 1>(p) y = Mul(x, f)})",
                                  {{"i_zero", list_of({0})}, {"i_two", list_of({2})}}));
  CHECK(contains(refusal_of(box.path("m.onnx")), "across the batch axis"));
}

TEST_CASE("one scale, however it is written, leaves the rounding to the design") {
  for (const std::string scale :
       {"s = Identity(two)", "s = Cast<to = 1>(two)", "s = Constant<value_float = 2.0>()",
        "s = Constant<value_floats = [2.0]>()",
        "i = Constant<value_int = 2>() s = Cast<to = 1>(i)"}) {
    INFO(scale);
    CHECK(
        result_of(scale + " q = QuantizeLinear(x, s) f = Flatten(q) y = DequantizeLinear(f, s)") ==
        std::vector{3.0F, 0.0F});
  }
}

TEST_CASE("a quantised product with several scales for its result is refused") {
  const Sandbox box;
  box.write("m.onnx", graph_of_two(R"(v = Constant<value = int8[2,2] {3, 9, -1, 5}>()
      z = Constant<value = int8 {0}>() q = QuantizeLinear(x, half, z)
      p = QLinearMatMul(q, half, z, v, half, z, scales, z) y = Cast<to = 1>(p))"));
  CHECK(contains(refusal_of(box.path("m.onnx")), "its result must have one scale"));
}

TEST_CASE("a constant with two values is refused") {
  const Sandbox box;
  box.write(
      "m.onnx",
      graph_of_two("s = Constant<value_float = 2.0, value_floats = [1.0, 2.0]>() y = Mul(x, s)"));
  CHECK(contains(refusal_of(box.path("m.onnx")), "more than one value"));
}

TEST_CASE("a quantised product saturates") {
  CHECK(result_of(R"(v = Constant<value = int8[2,2] {100, -100, 0, 0}>()
      z = Constant<value = int8 {0}>() q = QuantizeLinear(x, half, z)
      p = QLinearMatMul(q, half, z, v, half, z, half, z) y = Cast<to = 1>(p))") ==
        std::vector{127.0F, -128.0F});
}

TEST_CASE("layers of the QOperator form are those of the QDQ form") {
  const std::string codes = R"(v = Constant<value = int8[2,2] {3, 9, -1, 5}>()
      b = Constant<value = int32[2] {4, -8}>() z = Constant<value = int8 {1}>()
      q = QuantizeLinear(x, half, z)
  )";
  const std::string back = "\n y = DequantizeLinear(p, half, z)";
  const std::string weights = "r = DequantizeLinear<axis = 0>(v, scales, z)\n";
  CHECK(result_of(codes + "p = QLinearMatMul(q, half, z, v, scales, z, half, z)" + back) ==
        std::vector{4.0F, 5.0F});
  CHECK(
      result_of(codes +
                "y = com.microsoft.QGemm<transB = 1, alpha = 2.0>(q, half, z, v, scales, z, b)") ==
      result_of(codes + weights + R"(k = Mul(half, scales) c = DequantizeLinear<axis = 0>(b, k)
            y = Gemm<transB = 1, alpha = 2.0, beta = 2.0>(x, r, c))"));
  CHECK(result_of(codes + "p = com.microsoft.QLinearMul(q, half, z, q, half, z, half, z)" + back) ==
        std::vector{9.0F, 1.0F});
  CHECK(result_of(codes +
                  "p = com.microsoft.QLinearConcat<axis = 1>(half, z, q, half, z, q, half, z)" +
                  back) == std::vector{3.0F, -1.0F, 3.0F, -1.0F});
}

TEST_CASE("fused nodes and nodes out of order give what plain ones do") {
  const std::vector<float> plain = result_of("a = Gemm<transB = 1>(x, w)\n y = Tanh(a)");
  CHECK(result_of("y = Tanh(a)\n a = Gemm<transB = 1>(x, w)") == plain);
  CHECK(result_of(R"(y = com.microsoft.FusedGemm<transB = 1, activation = "Tanh">(x, w))") ==
        plain);
  const Sandbox box;
  box.write("m.onnx", graph_of_two("y = Add(x, a)\n a = Relu(y)"));
  CHECK(contains(refusal_of(box.path("m.onnx")), "cycle"));
}

TEST_CASE("a graph without its weights gets synthetic ones, and each layer its own density") {
  const Sandbox box;
  box.write("m.onnx",
            graph_bytes(R"((float[1,8] x, float[8,4] w, float[4] b, float[4,2] v) => (float y) {
      first = MatMul(x, w) s = Add(b, first) y = MatMul(s, v)})"));
  CHECK(contains(box.esesim("run -w m.onnx").out, "synthetic weights"));
  box.write("w.yaml",
            "model: m.onnx\nper_layer:\n  '*': {density: 0.5}\n  first: {density: 0.25}\n");
  REQUIRE(box.esesim("export --set pes=1 --out out -w w.yaml").status == 0);
  const Arrays masks = read_arrays(box.path("out/masks.npz"));
  CHECK(masks.at("w").shape == Shape{8, 4});
  CHECK(std::ranges::count(masks.at("w").values, 1) == 8);
  CHECK(std::ranges::count(masks.at("v").values, 1) == 4);
  box.write("w.yaml", "onnx: m.onnx\nper_layer: {frist: {density: 0.25}}\n");
  box.check_refused("run -w w.yaml", {"w.yaml:2", "frist", "'first'"});
}

TEST_CASE("a layer's weight bits round it as the design's would") {
  const Sandbox box;
  box.write("m.onnx", graph_of_two("y = MatMul(x, w)"));
  box.write("w.yaml", "onnx: m.onnx\nper_layer: {y: {weight_bits: 3}}\n");
  const auto output = [&](const std::string& options) {
    box.report("run --output y.npy " + options);
    return box.read("y.npy");
  };
  CHECK(output("-w w.yaml") == output("-w m.onnx --set bits.weight=3"));
  CHECK(output("-w w.yaml") != output("-w m.onnx"));
}

}  // namespace
}  // namespace esesim::test
