#pragma once

#include "support/yaml.hpp"
#include "workload/workload.hpp"

namespace esesim {

struct Inspection;

/// An ONNX file as it is.
Workload read_onnx_file(const Path& path);
/// A workload file with an `onnx` key. Paths are relative to `folder`.
Workload read_onnx_workload(const Yaml& file, const Path& folder);

/// A graph's inputs, outputs and nodes, with which are supported. It works on graphs that cannot
/// be imported.
Inspection inspect_onnx(const Path& path);

}  // namespace esesim
