#include "cli/outputs.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

bool holds_json_object(const Path& path) {
  std::string start(64, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  const std::size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return first != std::string::npos && start[first] == '{';
}

/// When an option's file name is forgotten, as in `check --junit *.json` or `run --json mine.yaml`,
/// the option takes what was meant as an input, and the command never reads it.
void refuse_mistaken_input(const std::string& option, const Path& path) {
  if (std::error_code absent; path == "-" || !std::filesystem::is_regular_file(path, absent)) {
    return;
  }
  constexpr std::array source_extensions = {".yaml", ".yml", ".onnx", ".mtx", ".safetensors"};
  const std::string extension = lower_case(path.extension().string());
  const bool is_json = holds_json_object(path);
  const bool is_source =
      !is_json && std::ranges::find(source_extensions, extension) != source_extensions.end();
  if (is_source || (is_json && extension == ".json" && option != "json")) {
    refuse("{} looks like {}, and would be overwritten; --{} takes the name of a file to write",
           path.string(), is_source ? "a design or a workload" : "a baseline", option);
  }
}

}  // namespace

OutputFile* Outputs::open(const std::string& option) {
  return arguments_.has(option) ? &open_named(option, arguments_.required(option)) : nullptr;
}

OutputFile& Outputs::open_named(const std::string& option, const Path& path) {
  OutputFile& file = open_path(path);
  refuse_mistaken_input(option, path);
  return file;
}

OutputFile& Outputs::open_path(const Path& path) {
  if (path != "-") {
    refuse_to_replace_input(path);
    guarded_.push_back(path);
  }
  return add(path);
}

void Outputs::write_json(const Json& json) {
  if (json_ != nullptr) {
    json_->write(json_text(json));
  }
}

void Outputs::rewrite(const Path& path, std::string_view text) {
  OutputFile& file = add(path);
  file.write(text);
  file.finish();  // there may be more of them than a process can keep open
}

OutputFile& Outputs::add(const Path& path) {
  const bool to_standard_output = path == "-" || path == "/dev/stdout";
  std::error_code no_target;
  Path target = std::filesystem::canonical(path, no_target);
  if (to_standard_output || no_target) {
    target = to_standard_output ? "-" : absolute_path(path);
  }
  if (!targets_.insert(target).second && target != "/dev/null") {
    refuse("two outputs would go to {}", to_standard_output ? "standard output" : path.string());
  }
  if (!to_standard_output && cleared_.insert(target.parent_path()).second) {
    remove_abandoned_files(target.parent_path());
  }
  return files_.emplace_back(path);
}

void Outputs::protect() const { std::ranges::for_each(guarded_, refuse_to_replace_input); }

void Outputs::commit(std::string_view text) {
  protect();
  std::ranges::for_each(files_, &OutputFile::finish);
  std::ranges::for_each(files_, &OutputFile::commit);
  if (std::ranges::none_of(files_, &OutputFile::is_standard_output)) {
    print(text);
  }
}

}  // namespace esesim
