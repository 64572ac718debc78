#include <algorithm>
#include <boost/program_options/parsers.hpp>

#include "cli/commands.hpp"
#include "cli/outputs.hpp"
#include "study/sweep/sweep_result.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

SweepOptions read_sweep_options(const Arguments& arguments) {
  if (arguments.has("sbatch") && !arguments.has("slurm")) {
    refuse("--sbatch needs --slurm");
  }
  SweepOptions options{read_jobs(arguments), arguments.has("slurm"), {}};
  for (const std::string& given : arguments.all("sbatch")) {
    const auto words = boost::program_options::split_unix(given, " \t", "'\"", "");
    if (words.empty() || !words[0].starts_with('-')) {
      refuse("--sbatch takes options of sbatch, such as '-p short -t 10', not '{}'", given);
    }
    options.sbatch_options.insert(options.sbatch_options.end(), words.begin(), words.end());
  }
  return options;
}

ExitStatus sweep_designs(const Arguments& arguments) {
  if (const auto task = arguments.text("slurm-task")) {
    run_slurm_task(*task);
    return ExitStatus::ok;
  }
  if (!arguments.has("vary")) {
    refuse("--vary is needed, as in --vary pes=8,16,32");
  }
  const SweepGrid grid(read_request(arguments), arguments.all("vary"));
  DesignOrigin origin = read_origin(arguments);
  origin.add_overrides(arguments.all("vary"));
  SweepFolder folder(arguments.required("out"), origin);
  const SweepOptions options = read_sweep_options(arguments);
  SweepResult sweep{grid, arguments.all("set"), run_sweep(grid, folder, options)};
  judge_sweep(sweep);

  Outputs files(arguments);
  write_sweep_csv(files.open_path(folder.path() / SweepFolder::csv_name), sweep);
  files.open_path(folder.path() / SweepFolder::html_name).write(sweep_html(sweep_json(sweep)));
  files.commit(sweep_text(sweep, folder.path()));
  const bool all_ran = std::ranges::all_of(sweep.points, &SweepPoint::ok);
  return all_ran ? ExitStatus::ok : ExitStatus::check_failed;
}

}  // namespace

Command sweep_command() {
  return {
      "sweep", "[DESIGN]", "Run every combination of some keys' values, and find the best",
      job_options({
          {"vary", "KEY=VALUES", "a list and ranges: 1,2,4 or 1..8 or 8..64+8 or 4..256x2", true},
          {"out", "DIR", "for results.csv and report.html; a sweep resumes from it"},
          jobs_option(),
          {"timing-only", "", "skip the values; the cycle counts are the same"},
          {"slurm", "", "run the points as a Slurm job array, and wait for it"},
          {"sbatch", "OPTIONS", "pass these to sbatch, as in --sbatch '-p short -t 10'", true},
          {"slurm-task", "FILE", "what --slurm runs on each node; not for use by hand"},
      }),
      sweep_designs};
}

}  // namespace esesim
