#include "study/report_fields.hpp"
#include "study/study_support.hpp"

namespace esesim::test {

TEST_CASE("compare gives each design's own report, and a column of it") {
  const StudyBox box;
  const std::string options = " -w w.yaml --steps 2 --set fifo_depth=2";
  Json compared = box.report("compare ese eie" + options);
  CHECK(compared["workload"] == "w");
  REQUIRE(compared["designs"].size() == 2);
  std::string totals = "cycles in all";
  for (Json& entry : compared["designs"]) {
    Json alone = box.report("run " + entry["design"].get<std::string>() + options);
    alone["host"] = entry["report"]["host"];
    CHECK(entry["status"] == "ok");
    CHECK(entry["report"] == alone);
    totals += " " + field_text(alone, "cycles.total");
  }
  CHECK(contains(printed(box, "compare ese eie -j 1" + options, 0), totals));
}

TEST_CASE("without -w, compare runs the first design's workload on all") {
  const StudyBox box;
  box.write("d.yaml", "base: ese\nworkload: w.yaml\n");
  box.write("other/d.yaml", "base: eie\n");
  const Json compared = box.report("compare d.yaml other/d.yaml");
  CHECK(compared["designs"][1]["design"] == "other/d.yaml");
  CHECK(compared["designs"][1]["report"]["workload"]["name"] == "w");
}

TEST_CASE("a design that refuses the workload is a column with its reason") {
  const StudyBox box;
  const std::string command = "compare ese eie -w w.yaml --timing-only";
  const std::string text = printed(box, command, 0);
  CHECK(contains(text, "status ok refused"));
  CHECK(contains(text, "Refused eie: --timing-only cannot be used"));
  const Json refused = box.report(command)["designs"][1];
  CHECK(refused["report"].is_null());
  CHECK(contains(refused["status"].get<std::string>(), "skip_zeros"));
  box.check_refused("compare ese eie -w gone.yaml", {"gone.yaml"});
  box.check_refused("compare ese eei", {"did you mean"});
  box.check_refused("compare ese eie -w w.yaml --json w.yaml", {"overwritten"});
}

TEST_CASE("sparse and dense engines share a table, each with its own keys") {
  const StudyBox box;
  box.write("fc.yaml", "layers: [{type: fc, inputs: 16, outputs: 8}]");
  const Json designs =
      box.report("compare ese zhang-fpga15 -w fc.yaml --set pes=2 --set tm=4")["designs"];
  CHECK(designs[0]["report"]["config"]["pes"] == 2);
  CHECK(designs[1]["report"]["config"]["tm"] == 4);
  CHECK(contains(printed(box, "compare ese zhang-fpga15 -w w.yaml", 0), "status ok refused"));
  box.check_refused("compare ese eie --set tm=4", {"none of these designs"});
}

TEST_CASE("the first design of a comparison may come through a pipe") {
  const StudyBox box;
  const Outcome outcome =
      box.shell("echo 'pes: 2' | esesim compare /dev/stdin ese -w w.yaml --json -");
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  CHECK(Json::parse(outcome.out)["designs"][0]["report"]["config"]["pes"] == 2);
}

}  // namespace esesim::test
