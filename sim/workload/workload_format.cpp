#include "workload/readers.hpp"

#include <algorithm>
#include <map>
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

std::string inner_extension(const Path& path) {
  return lower_case(without_compression(path).extension().string());
}

}  // namespace

WorkloadFormat workload_format(const std::string& source) {
  using enum WorkloadFormat;
  const std::map<std::string, WorkloadFormat> packable = {
      {".mtx", matrix_market},  {".mm", matrix_market},   {".smtx", smtx},
      {".csv", topology},       {".tsv", topology},       {".tar", matrix_archive},
      {".tgz", matrix_archive}, {".zip", matrix_archive},
  };
  const std::map<std::string, WorkloadFormat> plain = {
      {".onnx", onnx},       {".npy", dense_matrix},
      {".npz", checkpoint},  {".safetensors", checkpoint},
      {".pt", checkpoint},   {".pth", checkpoint},
      {".ckpt", checkpoint}, {".bin", checkpoint},
  };
  if (const auto found = packable.find(inner_extension(source)); found != packable.end()) {
    return found->second;
  }
  const std::string extension = lower_case(Path(source).extension().string());
  if (extension == ".npz" && is_scipy_matrix(source)) {
    return scipy_matrix;
  }
  return plain.contains(extension) ? plain.at(extension) : yaml;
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
