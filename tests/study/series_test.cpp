#include "study/study_support.hpp"

namespace esesim::test {
namespace {

/// A file of published figures with one series, which varies the FIFO depth.
std::string one_series(const std::string& name, const std::string& depths) {
  return "version: 1\nsource: S\ndesign: ese\nworkload: w.yaml\ntolerance: 1000\ngroups:\n"
         "  - name: g\n    plot: g\n    figure: config.fifo_depth\n"
         "    vary: {fifo_depth: " +
         depths + "}\n    points: [{name: " + name + ", published: " + depths + "}]\n";
}

}  // namespace

TEST_CASE("a series of published points may repeat a value") {
  const StudyBox box;
  box.write("v.yaml", one_series("a", "[1, 1, 2]"));
  const std::string text = printed(box, "validate --source v.yaml", 0);
  CHECK(contains(text, "fifo_depth 1 1 2"));
  CHECK(contains(text, "ours 1.000 1.000 2.000"));
  CHECK(contains(text, "runs 2"));
}

TEST_CASE("a plot stays XML whatever bytes its names have") {
  const StudyBox box;
  box.write("v.yaml", one_series("caf\xe9 <b>", "[1, 2]"));
  printed(box, "validate --source v.yaml --plots p", 0);
  CHECK(contains(box.read("p/g.svg"), ">caf\uFFFD &lt;b&gt;</text>"));
}

}  // namespace esesim::test
