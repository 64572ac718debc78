#include "support/packed_file.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

constexpr std::size_t packed_block_bytes = std::size_t{1} << 16U;
constexpr std::size_t max_archive_members = 50'000;

/// libarchive gives a member's name in the thread's locale, and no name if that cannot spell it.
class Utf8Names {
 public:
  Utf8Names() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    earlier_ = uselocale(utf8);
  }
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() { uselocale(earlier_); }

 private:
  locale_t earlier_;
};

}  // namespace

PackedFile::PackedFile(Path path, std::uint64_t max_bytes)
    : path_(std::move(path)),
      max_bytes_(max_bytes),
      archive_(archive_read_new(), archive_read_free) {
  std::error_code ignored;
  if (!is_fifo(path_, ignored)) {  // opening a named pipe twice would lose its writer
    open_input(path_);
  }
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd,
                             archive_read_support_format_tar, archive_read_support_format_zip,
                             archive_read_support_format_empty, archive_read_support_format_raw}) {
    support(archive_.get());
  }
  if (archive_read_open_filename(archive_.get(), path_.c_str(), packed_block_bytes) != ARCHIVE_OK) {
    refuse_damage();
  }
}

std::optional<std::string> PackedFile::next_member() {
  const Utf8Names names;
  std::vector<char> skipped(packed_block_bytes);
  for (;;) {
    // What is passed over has to be unpacked too, so it counts against the limits.
    while (members_ > 0 && read(skipped) > 0) {
    }
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) {
      return std::nullopt;
    }
    if (status < ARCHIVE_WARN) {
      refuse_damage();
    }
    if (++members_ > max_archive_members) {
      refuse("{} has more than {} members", path_.string(), with_commas(max_archive_members));
    }
    if (archive_format(archive_.get()) == ARCHIVE_FORMAT_RAW) {
      return "";
    }
    if (const char* name = archive_entry_pathname(entry);
        name != nullptr && archive_entry_filetype(entry) == AE_IFREG) {
      return name;
    }
  }
}

std::size_t PackedFile::read(std::span<char> bytes) {
  const la_ssize_t count = archive_read_data(archive_.get(), bytes.data(), bytes.size());
  if (count < 0) {
    refuse_damage();
  }
  unpacked_bytes_ += static_cast<std::uint64_t>(count);
  if (unpacked_bytes_ > max_bytes_) {
    refuse("{} is larger than the limit of {} MiB", path_.string(), max_bytes_ >> 20U);
  }
  if (unpacked_bytes_ > zip_allowance_bytes + max_zip_ratio * packed_bytes_read()) {
    refuse("{} unpacks to more than {} times its size, {}", path_.string(), max_zip_ratio,
           zip_bomb_advice);
  }
  return static_cast<std::size_t>(count);
}

std::uint64_t PackedFile::packed_bytes_read() const {
  return static_cast<std::uint64_t>(archive_filter_bytes(archive_.get(), -1));
}

void PackedFile::refuse_damage() const {
  const char* cause = archive_error_string(archive_.get());
  refuse("cannot read {}: it is damaged or truncated ({})", path_.string(),
         cause != nullptr ? cause : "no cause is given");
}

Path without_compression(const Path& path) {
  const std::string extension = lower_case(path.extension().string());
  const bool compressed =
      extension == ".gz" || extension == ".bz2" || extension == ".xz" || extension == ".zst";
  return compressed ? Path(path).replace_extension() : path;
}

}  // namespace esesim
