#include "workload/checkpoint/checkpoint.hpp"

#include "support/error.hpp"
#include "support/numpy.hpp"
#include "workload/readers.hpp"

namespace esesim {
namespace {

std::string python_string(const Path& path) {
  std::string text = "'";
  for (const char letter : path.string()) {
    text.append(letter == '\'' || letter == '\\' ? 1 : 0, '\\').push_back(letter);
  }
  return text + "'";
}

[[noreturn]] void refuse_pickle(const Path& path) {
  const Path converted =
      path.extension() == ".npz" ? Path(path) += ".npz" : Path(path).replace_extension(".npz");
  refuse(
      "{} is a Python pickle, which only PyTorch can read; convert it in Python: "
      "import numpy, torch; s = torch.load({}, 'cpu', weights_only=True); "
      "s = s.get('state_dict', s.get('model_state_dict', s)); "
      "numpy.savez({}, **{{k: v.detach().float().numpy() for k, v in s.items()}})",
      path.string(), python_string(path), python_string(converted));
}

}  // namespace

std::shared_ptr<const ArrayFile> open_checkpoint_file(const Path& path) {
  std::string start(9, '\0');
  open_input(path).read(start.data(), static_cast<std::streamsize>(start.size()));
  if (!is_regular_file(path)) {
    refuse("{}: a checkpoint must be a regular file", path.string());
  }
  if (start.back() == '{') {
    return open_safetensors(path);
  }
  if (start.starts_with("PK")) {
    refuse_foreign_format(path);  // Keras writes zip files too
    const auto archive = std::make_shared<NpzFile>(path);
    if (archive->holds_pickle()) {
      refuse_pickle(path);
    }
    return archive;
  }
  if (start[0] == '\x80' && start[1] >= 2 && start[1] <= 5 && start[7] != 0) {
    refuse_pickle(path);
  }
  refuse_foreign_format(path);
  refuse("{} is not a .safetensors or .npz file{}", path.string(),
         start == "version h" ? ", but a Git LFS pointer; run git lfs pull" : ", or is truncated");
}

}  // namespace esesim
