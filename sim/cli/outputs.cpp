#include "cli/outputs.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace esesim {

OutputFile* Outputs::open(const std::string& option) {
  return arguments_.has(option) ? &open_path(arguments_.required(option)) : nullptr;
}

OutputFile& Outputs::open_path(const Path& path) {
  for (const OutputFile& file : files_) {
    if (absolute_path(file.path()) == absolute_path(path) && path != "/dev/null") {
      refuse("two outputs would go to {}", path == "-" ? "standard output" : path.string());
    }
  }
  return files_.emplace_back(path);
}

void Outputs::protect(std::vector<Path> inputs) const {
  for (const auto& named :
       {arguments_.operands, arguments_.all("input"), arguments_.all("calibration")}) {
    inputs.insert(inputs.end(), named.begin(), named.end());
  }
  for (const OutputFile& file : files_) {
    for (const Path& input : inputs) {
      if (std::error_code absent; std::filesystem::equivalent(file.path(), input, absent)) {
        refuse("{} is one of this run's inputs, and would be overwritten", file.path().string());
      }
    }
  }
}

void Outputs::commit(std::string_view text) {
  for (OutputFile& file : files_) {
    file.flush();
  }
  for (OutputFile& file : files_) {
    file.commit();
  }
  if (std::ranges::none_of(files_, &OutputFile::is_standard_output)) {
    print(text);
  }
}

}  // namespace esesim
