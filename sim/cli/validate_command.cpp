#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "study/validate/validate_views.hpp"
#include "support/embedded.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/process_pool.hpp"
#include "support/progress.hpp"

namespace esesim {
namespace {

/// The sparse designs lead; the rest follow by name.
std::vector<std::string> built_in_sources() {
  std::vector<std::string> names = embedded_stems(published_sources.folder);
  std::ranges::stable_sort(names, {}, [](const std::string& name) {
    const std::array<std::string_view, 3> first = {"ese", "eie", "ddr3"};
    return std::ranges::find(first, name) - first.begin();
  });
  return names;
}

/// A file, or null, for each group.
std::vector<OutputFile*> open_plots(Outputs& files, const std::optional<std::string>& folder,
                                    const std::vector<PublishedGroup>& groups) {
  std::vector<OutputFile*> plots(groups.size());
  if (!folder) {
    return plots;
  }
  if (std::error_code error; !std::filesystem::create_directories(*folder, error) && error) {
    refuse("cannot make the folder {}: {}", *folder, error.message());
  }
  std::ranges::transform(groups, plots.begin(), [&](const PublishedGroup& group) {
    return group.plot.empty() ? nullptr : &files.open_path(Path(*folder) / (group.plot + ".svg"));
  });
  return plots;
}

ExitStatus validate_sources(const Arguments& arguments) {
  const std::size_t parallel = arguments.count("jobs", 1, 4096).value_or(available_cores());
  const std::vector<std::string> sources =
      arguments.has("source") ? arguments.all("source") : built_in_sources();
  std::vector<PublishedGroup> groups;
  for (const std::string& source : sources) {
    std::ranges::move(read_published(source), std::back_inserter(groups));
  }
  Outputs files(arguments);
  OutputFile* json_file = files.open("json");
  const std::vector<OutputFile*> plots = open_plots(files, arguments.text("plots"), groups);

  ProgressBar progress("validating");
  const Validation validation =
      validate(groups, parallel, [&](double share) { progress.show(share); });
  progress.clear();

  if (json_file != nullptr) {
    json_file->write(json_text(validation_json(validation)));
  }
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (plots[group] != nullptr) {
      plots[group]->write(validation_svg(validation.groups[group]));
    }
  }
  files.commit(validation_text(validation));
  return validation.passed() ? ExitStatus::ok : ExitStatus::check_failed;
}

}  // namespace

Command validate_command() {
  return {"validate",
          "",
          "Compare simulated figures with the published ones",
          {
              {"source", "NAME", "only this source's figures, or those in this file", true},
              {"json", "FILE", "write every point; - is standard output"},
              {"plots", "DIR", "draw the figures that vary a key, as SVG files"},
              {"jobs,j", "N", "simulations at once (default: one a core)"},
          },
          validate_sources};
}

}  // namespace esesim
