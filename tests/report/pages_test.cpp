#include "report/html/pages.hpp"
#include "report/small_runs.hpp"
#include "support/catch.hpp"

namespace esesim::test {
namespace {

Json page_data(const std::string& page) {
  const std::string_view opening = R"(id="data">)";
  const std::size_t start = page.find(opening) + opening.size();
  return Json::parse(page.substr(start, page.find('<', start) - start));
}

}  // namespace

TEST_CASE("a run's page is one file that holds the report, with users' text as data") {
  const Sandbox box;
  const Json report = box.report(small_run(box, awkward_name) + "--html run.html");
  const std::string page = box.read("run.html");
  CHECK(page_data(page)["report"]["phases"] == report["phases"]);
  CHECK(page_data(page)["report"]["layers"][0]["name"] == awkward_name);
  CHECK(contains(page, "Released under the MIT License"));
  for (const char* markup : {"<b>", "<!--", " src=", " href=", "@import"}) {
    CHECK(!contains(page, markup));
  }
}

TEST_CASE("a history of counts is exact at the end of a long run, and close before that") {
  CountHistory history;
  constexpr Cycle last = 2'000'000;
  // One count rises every other cycle, and one only in 16 cycles near the end.
  for (Cycle cycle = 0; cycle <= last; cycle += CountHistory::interval) {
    history.note(cycle, {cycle / 2, std::clamp(cycle, last - 48, last - 32)});
  }
  CHECK(history.rates(last - 48, last - 32) == std::vector{0.5, 1.0});
  CHECK(history.rates(last - 32, last) == std::vector{0.5, 0.0});
  CHECK(history.rates(1000, 1010) == std::vector{0.5, 0.0});
}

}  // namespace esesim::test
