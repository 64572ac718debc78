#pragma once

#include "support/sandbox.hpp"

namespace esesim::test {

/// The file of a graph in ONNX's text syntax, such as "(float[N,4] x) => (float y) {y = Relu(x)}".
/// Constants whose names start with `i_` hold whole numbers, and an input named `none` is left out.
std::string graph_bytes(const std::string& text, const Arrays& constants = {}, int opset = 13);
/// The file of a model in Protobuf's text format, which can say what no exporter would.
std::string model_bytes(const std::string& text);

/// Seeded numbers between -1 and 1.
Array random_array(const Shape& shape, unsigned seed = 1);
inline Array list_of(const std::vector<float>& values) { return {{values.size()}, values}; }

/// What a workload computes in float32, with no simulation and no rounding.
Arrays float_outputs(const Path& workload, const Arrays& inputs);
/// The message with which a workload is refused; empty if it is not.
std::string refusal_of(const Path& workload, const Arrays& inputs = {});

}  // namespace esesim::test
