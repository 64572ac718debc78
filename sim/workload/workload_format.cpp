#include "workload/readers.hpp"

#include <algorithm>
#include <vector>

#include "support/error.hpp"
#include "support/packed_file.hpp"
#include "support/text.hpp"
#include "workload/matrix/matrix_files.hpp"

namespace esesim {
namespace {

struct ForeignFormat {
  std::vector<std::string> extensions;
  std::string name;
  std::string conversion;
};

const std::vector<ForeignFormat>& foreign_formats() {
  static const std::vector<ForeignFormat> formats = {
      {{".h5", ".hdf5", ".keras"},
       "a Keras model or other HDF5 file",
       "convert it to ONNX in Python: keras.saving.load_model(FILE).export('model.onnx', "
       "format='onnx')"},
      {{".tflite"},
       "a TensorFlow Lite model",
       "convert it to ONNX: python -m tf2onnx.convert --tflite FILE --output model.onnx"},
      {{".pb"},
       "a TensorFlow graph",
       "convert it to ONNX: python -m tf2onnx.convert --saved-model FOLDER --output model.onnx "
       "(for a frozen graph, --graphdef FILE with --inputs and --outputs)"},
      {{".pt2"}, "an exported PyTorch program", "convert it to ONNX with torch.onnx.export"},
      {{".ort"}, "a model in ONNX Runtime's own format", "use the .onnx that it was made from"},
      {{".mat"},
       "a MATLAB file",
       "convert its matrix to Matrix Market in Python: scipy.io.mmwrite('A.mtx', "
       "scipy.io.loadmat(FILE)['A'])"},
      {{".rb", ".hb", ".rua", ".rsa"},
       "a Rutherford-Boeing or Harwell-Boeing matrix",
       "download it as Matrix Market, or convert it in Python: scipy.io.mmwrite('A.mtx', "
       "scipy.io.hb_read(FILE))"},
      {{".xlsx", ".xls", ".ods"}, "a spreadsheet", "save its topology as CSV"},
  };
  return formats;
}

}  // namespace

std::string inner_extension(const Path& path) {
  return lower_case(without_compression(path).extension().string());
}

WorkloadFormat workload_format(const std::string& source) {
  const auto is_among = [](const std::string& extension, std::string_view list) {
    return std::ranges::count(split(list, ' '), extension) > 0;
  };
  const std::string inner = inner_extension(source);  // only text and archives may be compressed
  const std::string outer = lower_case(Path(source).extension().string());
  if (is_among(inner, ".mtx .mm .smtx .tar .tgz .zip") || outer == ".npy" ||
      (outer == ".npz" && is_scipy_matrix(source))) {
    return WorkloadFormat::matrix;
  }
  if (is_among(inner, ".csv .tsv")) {
    return WorkloadFormat::topology;
  }
  if (is_among(outer, ".npz .safetensors .pt .pth .ckpt .bin")) {
    return WorkloadFormat::checkpoint;
  }
  return outer == ".onnx" ? WorkloadFormat::onnx : WorkloadFormat::yaml;
}

void refuse_foreign_format(const Path& path) {
  for (const auto& [extensions, name, conversion] : foreign_formats()) {
    if (std::ranges::count(extensions, inner_extension(path)) > 0) {
      refuse("{} is {}, which is not read; {}", path.string(), name, conversion);
    }
  }
  if (without_compression(path) != path) {
    refuse("{} is compressed, as only a .mtx, .smtx, .csv or .tar may be; unpack it first",
           path.string());
  }
}

}  // namespace esesim
