#include "support/npz.hpp"

#include <zip.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

bool is_npz(const Path& path) { return lower_case(path.extension().string()) == ".npz"; }

}  // namespace

NpzFile::NpzFile(Path path) : path_(std::move(path)) {
  open_input(path_);
  int code = 0;
  zip_t* opened = zip_open(path_.c_str(), ZIP_RDONLY, &code);
  if (opened == nullptr) {
    refuse("{}: not a .npz archive, or a truncated one", path_.string());
  }
  archive_.reset(opened, zip_discard);
  for (zip_int64_t index = 0; index < zip_get_num_entries(opened, 0); ++index) {
    const char* member = zip_get_name(opened, static_cast<zip_uint64_t>(index), 0);
    if (const std::string_view name = member == nullptr ? "" : member; name.ends_with(".npy")) {
      members_.emplace(name.substr(0, name.size() - 4), index);
    }
  }
}

std::vector<std::string> NpzFile::names() const {
  std::vector<std::string> names;
  names.reserve(members_.size());
  for (const auto& member : members_) {
    names.push_back(member.first);
  }
  return names;
}

template <class Use>
auto NpzFile::with_member(const std::string& name, const Use& use) const {
  return at_place(fmt::format("{}: {}", path_.string(), name), [&] {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(archive_.get(), members_.at(name), 0), zip_fclose);
    if (!file) {
      refuse("cannot be opened: {}", zip_strerror(archive_.get()));
    }
    return use([&](std::span<char> bytes) {
      const zip_int64_t count = zip_fread(file.get(), bytes.data(), bytes.size());
      if (count < 0) {
        refuse("the archive is damaged: {}", zip_file_strerror(file.get()));
      }
      return static_cast<std::size_t>(count);
    });
  });
}

Shape NpzFile::shape(const std::string& name) const {
  return with_member(name, read_npy_header).shape;
}

Array NpzFile::read(const std::string& name) const {
  return with_member(name, [](const ByteReader& read) {
    Array array = read_npy(read);
    // The checksum is verified on reaching the end.
    if (char spare = 0; read(std::span(&spare, 1)) != 0) {
      refuse("there is more data than the shape {} holds", shape_text(array.shape));
    }
    return array;
  });
}

std::string npz_bytes(const std::map<std::string, std::string>& npy_files, NpzStorage storage) {
  if (npy_files.empty()) {
    return std::string("PK\5\6").append(18, '\0');  // libzip writes no empty archive
  }
  constexpr zip_uint16_t first_of_1980 = 0x21;  // a fixed date makes equal arrays equal files
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> buffer(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  zip_source_keep(buffer.get());
  zip_t* archive = zip_open_from_source(buffer.get(), ZIP_TRUNCATE, nullptr);
  for (const auto& [name, bytes] : npy_files) {
    zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    const auto index =
        static_cast<zip_uint64_t>(zip_file_add(archive, (name + ".npy").c_str(), source, 0));
    zip_set_file_compression(archive, index,
                             storage == NpzStorage::plain ? ZIP_CM_STORE : ZIP_CM_DEFLATE, 1);
    zip_file_set_dostime(archive, index, 0, first_of_1980, 0);
  }
  zip_stat_t status;
  if (zip_close(archive) != 0 || zip_source_stat(buffer.get(), &status) != 0 ||
      zip_source_open(buffer.get()) != 0) {
    refuse("cannot build a .npz archive");
  }
  std::string bytes(status.size, '\0');
  zip_source_read(buffer.get(), bytes.data(), bytes.size());
  zip_source_close(buffer.get());
  return bytes;
}

Arrays read_arrays(const Path& path) {
  Arrays arrays;
  if (!is_npz(path)) {
    arrays.emplace("", read_npy(path));
    return arrays;
  }
  const NpzFile file(path);
  for (const std::string& name : file.names()) {
    arrays.emplace(name, file.read(name));
  }
  return arrays;
}

void write_arrays(OutputFile& file, const Arrays& arrays) {
  if (is_npz(file.path())) {
    std::map<std::string, std::string> members;
    for (const auto& [name, array] : arrays) {
      members[name] = npy_header(array.shape).append(npy_data(array));
    }
    file.write(npz_bytes(members));
  } else if (arrays.size() == 1) {
    file.write(npy_header(arrays.begin()->second.shape));
    file.write(npy_data(arrays.begin()->second));
  } else {
    refuse("the workload has {} outputs, so {} must be a .npz", arrays.size(),
           file.path().string());
  }
}

}  // namespace esesim
