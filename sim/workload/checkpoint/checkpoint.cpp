#include "workload/checkpoint/checkpoint.hpp"

#include <fmt/ostream.h>
#include <algorithm>
#include <iomanip>

#include "support/error.hpp"
#include "support/numpy.hpp"
#include "support/text.hpp"
#include "workload/readers.hpp"

namespace esesim {
namespace {

[[noreturn]] void refuse_pickle(const Path& path) {
  const Path converted =
      path.extension() == ".npz" ? Path(path) += ".npz" : Path(path).replace_extension(".npz");
  refuse(
      "{} is a Python pickle, which only PyTorch can read; convert it in Python: "
      "import numpy, torch; s = torch.load({}, 'cpu', weights_only=True); "
      "s = s.get('state_dict', s.get('model_state_dict', s)); "
      "numpy.savez({}, **{{k: v.detach().float().numpy() for k, v in s.items()}})",
      path.string(), fmt::streamed(std::quoted(path.string(), '\'')),
      fmt::streamed(std::quoted(converted.string(), '\'')));
}

/// Opens a checkpoint by what it holds, whatever it is called.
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

}  // namespace

/// A tensor's values, times its mask if it has one.
struct Checkpoint::Reader {
  ArrayStream values;
  std::optional<ArrayStream> mask = {};
  std::vector<float> factors = {};

  void apply_mask(std::span<float> next) {
    while (mask && !next.empty()) {
      factors.resize(std::min<std::size_t>(next.size(), 1U << 14U));
      mask->read(factors);
      if (std::ranges::any_of(factors, [](float factor) { return factor < 0 || factor > 1; })) {
        refuse("{}: a mask's values must be from 0 to 1", mask->where());
      }
      std::ranges::transform(factors, next, next.begin(), std::multiplies());
      next = next.subspan(factors.size());
    }
  }
  void read(std::span<float> next) {
    values.read(next);
    apply_mask(next);
  }
};

Checkpoint::Checkpoint(const Path& path) : path_(path), file_(open_checkpoint_file(path)) {
  const std::set<std::string> stored(file_->names().begin(), file_->names().end());
  for (const std::string& name : file_->names()) {
    const std::string stem = name.substr(0, name.rfind('_'));
    const bool paired = (name == stem + "_orig" || name == stem + "_mask") &&
                        stored.contains(stem + "_orig") && stored.contains(stem + "_mask") &&
                        !stored.contains(stem);
    if (paired) {
      masked_.insert(stem);
    }
    if (sorted_.insert(paired ? stem : name).second) {
      names_.push_back(paired ? stem : name);
    }
  }
}

std::string Checkpoint::stored_name(const std::string& name) const {
  if (has(name)) {
    return masked_.contains(name) ? name + "_orig" : name;
  }
  if (names_.empty()) {
    refuse("{} has no tensors", path_.string());
  }
  constexpr std::size_t max_compared = 2000;
  std::vector<std::string> candidates = names_;
  // A wrapper, such as DataParallel, puts its own name in front of every tensor's.
  const auto wrapped = [&](const std::string& other) { return other.ends_with("." + name); };
  if (std::ranges::any_of(candidates, wrapped)) {
    std::erase_if(candidates, std::not_fn(wrapped));
  }
  candidates.resize(std::min(candidates.size(), max_compared));
  refuse("{} has no tensor '{}'; the nearest is '{}'", path_.string(), name,
         nearest(name, candidates));
}

ArrayHeader Checkpoint::header(const std::string& name) const {
  return file_->header(stored_name(name));
}

Checkpoint::Reader Checkpoint::open(const std::string& name) const {
  Reader reader{file_->open(stored_name(name))};
  if (masked_.contains(name)) {
    const Shape& shape = reader.mask.emplace(file_->open(name + "_mask")).shape();
    if (shape != reader.values.shape()) {
      refuse("{0}: {1}_mask has shape {2}, but {1}_orig has {3}", path_.string(), name,
             shape_text(shape), shape_text(reader.values.shape()));
    }
  }
  read_.insert(name);
  return reader;
}

Array Checkpoint::read(const std::string& name) const {
  Reader reader = open(name);
  Array array = reader.values.read_all();
  reader.apply_mask(array.values);
  return array;
}

std::vector<SparseMatrix> Checkpoint::read_matrices(const std::string& name,
                                                    std::size_t parts) const {
  Reader reader = open(name);
  const Shape& shape = reader.values.shape();
  const std::size_t count = element_count(shape);
  if (shape.empty() || count == 0 || shape[0] % parts != 0 ||
      std::max(shape[0] / parts, count / shape[0]) > max_matrix_side) {
    refuse("{}: {} has shape {}, but a matrix has from 1 to {} rows and columns", path_.string(),
           name, shape_text(shape), with_commas(max_matrix_side));
  }
  std::vector<float> row(count / shape[0]);
  std::vector<SparseMatrix> matrices;
  std::size_t held = 0;
  for (std::size_t part = 0; part < parts; ++part) {
    SparseMatrix& matrix = matrices.emplace_back(row.size());
    matrix.reserve(std::min(count, reader.values.max_held()) / parts);  // untouched, it is free
    while (matrix.rows() < shape[0] / parts) {
      reader.read(row);
      matrix.add_dense_row(row);
      reader.values.check_held(held + matrix.nonzeros());
    }
    held += matrix.nonzeros();
  }
  return matrices;
}

std::size_t Checkpoint::count_nonzeros(const std::string& name) const {
  Reader reader = open(name);
  std::vector<float> piece;
  std::size_t nonzeros = 0;
  for (std::size_t left = element_count(reader.values.shape()); left > 0; left -= piece.size()) {
    piece.resize(std::min<std::size_t>(left, 1U << 14U));
    reader.read(piece);
    nonzeros += piece.size() - static_cast<std::size_t>(std::ranges::count(piece, 0.0F));
  }
  return nonzeros;
}

std::optional<std::string> Checkpoint::first_unread(const std::string& prefix) const {
  for (auto name = sorted_.lower_bound(prefix); name != sorted_.end() && name->starts_with(prefix);
       ++name) {
    if (!read_.contains(*name) && (!prefix.empty() || name->find('.') == std::string::npos)) {
      return *name;
    }
  }
  return std::nullopt;
}

}  // namespace esesim
