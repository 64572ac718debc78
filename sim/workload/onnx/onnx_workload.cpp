#include "workload/onnx/onnx_workload.hpp"

#include "support/error.hpp"
#include "workload/inspection.hpp"

namespace esesim {

Workload read_onnx_file(const Path&) { refuse("not available"); }
Workload read_onnx_workload(const Yaml&, const Path&) { refuse("not available"); }
Inspection inspect_onnx(const Path&) { refuse("not available"); }

}  // namespace esesim
