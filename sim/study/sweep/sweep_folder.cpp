#include "study/sweep/sweep_folder.hpp"

#include <algorithm>

#include "report/report_fields.hpp"
#include "study/stored_run.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/output_file.hpp"

namespace esesim {

SweepFolder::SweepFolder(Path path)
    : path_(std::move(path)), program_hash_(hash_file(own_executable)) {}

void SweepFolder::claim() const {
  namespace fs = std::filesystem;
  constexpr int format_version = 1;
  constexpr const char* format_key = "esesim_sweep_version";
  if (path_.empty() || path_ == "-" || (fs::exists(path_) && !fs::is_directory(path_))) {
    refuse("--out needs a folder, and '{}' is not one", path_.string());
  }
  const Path mark = path_ / "esesim-sweep.json";
  if (fs::exists(mark)) {
    const Json found = report_field(read_json_file(mark), format_key);
    if (!found.is_number_unsigned() || found > format_version) {
      refuse("{} is damaged, or from a later esesim; choose another --out", mark.string());
    }
  }
  for (const char* name : {csv_name, html_name}) {
    if (!fs::exists(mark) && fs::exists(fs::symlink_status(path_ / name))) {
      refuse("{} is not from a sweep and would be overwritten; choose another --out",
             (path_ / name).string());
    }
  }
  fs::create_directories(path_);
  write_file(mark, json_text({{format_key, format_version}}));
  fs::create_directory(path_ / "points");
}

std::string SweepFolder::report_name(const RunRequest& request) const {
  const std::string identity = program_hash_ + json_text(request_json(request));
  return fmt::format("points/{}.json", hash_bytes(std::as_bytes(std::span(identity))));
}

void SweepFolder::store(const RunRequest& request, const std::string& report) const {
  write_file(path_ / report_name(request), report);
}

std::optional<Json> SweepFolder::find(const RunRequest& request) {
  const Path file = path_ / report_name(request);
  if (!std::filesystem::is_regular_file(file)) {
    return std::nullopt;
  }
  try {
    Json report = read_json_file(file);
    const auto unchanged = [&](const Json& input) {
      return input.at("hash") == first_hash(input.at("path").get<std::string>());
    };
    if (stream_step_us(report) > 0 &&
        std::ranges::all_of(report.at("config").at("files"), unchanged)) {
      return report;
    }
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

const std::string& SweepFolder::first_hash(const Path& file) {
  const auto [entry, added] = hashes_.try_emplace(absolute_path(file));
  if (std::error_code absent; added && std::filesystem::is_regular_file(file, absent)) {
    entry->second = hash_file(file);
  }
  return entry->second;
}

}  // namespace esesim
