#include "cli/commands.hpp"
#include "cli/design_options.hpp"
#include "support/error.hpp"

namespace esesim {
namespace {

ExitStatus export_files(const Arguments& arguments) {
  const std::string out = arguments.required("out");
  RunRequest request = read_request(arguments);
  const Engine& engine = engine_of(request.design);
  if (engine.export_job == nullptr) {
    refuse("the engine of {} is {}, which has no images that export could write",
           request.design.name, request.design.engine);
  }
  print(engine.export_job(prepare(std::move(request)), out));
  return ExitStatus::ok;
}

}  // namespace

Command export_command() {
  return {"export", "[DESIGN]", "Write memory images, masks and expected outputs for a test bench",
          job_options({{"out", "DIR", "the folder; an earlier export there is replaced"}}),
          export_files};
}

}  // namespace esesim
