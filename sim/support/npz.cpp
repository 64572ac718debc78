#include "support/npz.hpp"

#include <zip.h>

#include "support/error.hpp"
#include "support/packed_file.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// Real values that are worth keeping in memory take half a bit each, at the least.
std::size_t max_values_held(std::uint64_t packed_bytes) {
  return zip_allowance_bytes / sizeof(float) + 16 * packed_bytes;
}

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
  at_place(path_.string(), [&] { list_members(); });
}

void NpzFile::list_members() {
  std::uint64_t unclaimed = file_size(path_);
  std::uint64_t allowance = zip_allowance_bytes;
  const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(archive_.get(), 0));
  for (zip_uint64_t index = 0; index < count; ++index) {
    zip_stat_t member;
    if (zip_stat_index(archive_.get(), index, 0, &member) != 0 || member.comp_size > unclaimed) {
      refuse("the archive is damaged: its members claim more bytes than it has");
    }
    unclaimed -= member.comp_size;
    const std::string_view name = member.name == nullptr ? "" : member.name;
    holds_pickle_ |= name.ends_with("data.pkl");
    if (!name.ends_with(".npy")) {
      continue;
    }
    const std::uint64_t excess =
        member.size - std::min(member.size, max_zip_ratio * member.comp_size);
    if (excess > allowance) {
      refuse("{} unpacks from {} bytes to {}, {}", name, with_commas(member.comp_size),
             with_commas(member.size), zip_bomb_advice);
    }
    allowance -= excess;
    add_name(std::string(name.substr(0, name.size() - 4)));
    members_.push_back({index, member.size, member.comp_size});
  }
}

std::string NpzFile::where(const std::string& name) const {
  return fmt::format("{}: {}", path_.string(), name);
}

std::pair<ArrayHeader, ByteReader> NpzFile::start(const std::string& name) const {
  const Member& member = members_[index_of(name)];
  zip_file_t* opened = zip_fopen_index(archive_.get(), member.index, 0);
  if (opened == nullptr) {
    refuse("{}: cannot be opened: {}", where(name), zip_strerror(archive_.get()));
  }
  const std::shared_ptr<zip_file_t> file(
      opened, [archive = archive_](zip_file_t* finished) { zip_fclose(finished); });
  const ByteReader read = [file](std::span<char> bytes) {
    const zip_int64_t count = zip_fread(file.get(), bytes.data(), bytes.size());
    if (count < 0) {
      refuse("the archive is damaged: {}", zip_file_strerror(file.get()));
    }
    return static_cast<std::size_t>(count);
  };
  return {at_place(where(name), [&] { return read_npy_header(read, member.bytes); }), read};
}

ArrayHeader NpzFile::header(const std::string& name) const { return start(name).first; }

ArrayStream NpzFile::open(const std::string& name) const {
  auto [header, read] = start(name);
  return {where(name), std::move(header), std::move(read),
          max_values_held(members_[index_of(name)].packed_bytes)};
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
  std::size_t elements = 0;
  for (const std::string& name : file.names()) {
    elements += file.header(name).type ? element_count(file.shape(name)) : 0;
  }
  if (elements > max_values_held(file_size(path))) {
    refuse("{} unpacks to {} values, {}", path.string(), with_commas(elements), zip_bomb_advice);
  }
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
