#include "report/html/count_history.hpp"
#include "report/html/sweep_html.hpp"
#include "report/small_runs.hpp"
#include "support/catch.hpp"

namespace esesim::test {
namespace {

Json page_data(const std::string& page) {
  const std::string_view opening = R"(id="data">)";
  const std::size_t start = page.find(opening) + opening.size();
  return Json::parse(page.substr(start, page.find('<', start) - start));
}

/// Opens a page in Chromium, runs `action` in it, and returns what it then shows: its `text`, its
/// `charts` by title, the count of `bold` elements and any `errors`.
Json browse(const Sandbox& box, std::string page, const std::string& action = "") {
  page.insert(page.find("<script>"),
              "<script>errors = []; onerror = (text) => errors.push(text);</script>");
  page.insert(page.rfind("</body>"), "<script>" + action + R"(</script><script>
    const charts = {};
    for (const chart of Object.values(Chart.instances)) {
      (charts[chart.canvas.getAttribute('aria-label')] ||= []).push(
        chart.data.datasets.map(({ data }) => data.map((dot) => (dot && dot.point ? dot.y : dot))));
    }
    const seen = { errors, charts, text: document.body.innerText, bold: document.querySelectorAll('b').length };
    document.documentElement.textContent = JSON.stringify(seen).replace(
      /[<>&\u00a0]/g, (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, '0')}`);
    </script>)");
  box.write("shown.html", page);
  const Outcome outcome = box.shell(
      "timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
      "--user-data-dir=profile --dump-dom \"file://$PWD/shown.html\"");
  INFO(outcome.err);
  REQUIRE(contains(outcome.out, "{\"errors\""));
  const std::size_t start = outcome.out.find('{');
  Json seen = Json::parse(outcome.out.substr(start, outcome.out.rfind('}') + 1 - start));
  CHECK(seen["errors"] == Json::array());
  CHECK(seen["bold"] == 0);
  return seen;
}

/// 3 x 2 x 2 points, of which one failed. Latency is 1,000 over PEs x depth, and twice that with
/// DDR3.
Json made_up_sweep() {
  Json sweep = {
      {"design", "=1+1"}, {"workload", awkward_name}, {"notes", {"A note on " + awkward_name}}};
  sweep["axes"] = Json::parse(R"([{"key": "pes", "values": ["1", "2", "4"]},
    {"key": "fifo_depth", "values": ["1", "5"]}, {"key": "memory.model", "values": ["ddr3", "ideal"]}])");
  for (const int pes : {1, 2, 4}) {
    for (const int depth : {1, 5}) {
      for (const std::string memory : {"ddr3", "ideal"}) {
        const Json report = {
            {"latency_us", {{"per_step", (memory == "ddr3" ? 2000 : 1000) / (pes * depth)}}},
            {"gops", {{"useful", pes * depth}}},
            {"utilisation", {{"percent", 10 * depth}}},
            {"time_percent", {{"mac", 10 * depth}, {"queue", 100 - 10 * depth}}},
            {"cost", {{"dsps", 16 * pes}, {"area_mm2", nullptr}}},
            {"bottleneck", "the queue"}};
        const bool fails = pes == 2 && depth == 1 && memory == "ideal";
        sweep["points"].push_back({{"values", {std::to_string(pes), std::to_string(depth), memory}},
                                   {"status", fails ? "no " + awkward_name : "ok"},
                                   {"pareto", depth == 5 && memory == "ideal"},
                                   {"report", fails ? Json() : report}});
      }
    }
  }
  return sweep;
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
  CHECK(page_data(sweep_html(made_up_sweep()))["workload"] == awkward_name);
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

TEST_CASE("Chromium draws a run's schedule, PE loads and FIFO levels") {
  if (!all_tests()) {
    return;
  }
  const Sandbox box;
  small_run(box, awkward_name);
  const std::string file = R"(<b>"a, b"<b>.yaml)";
  box.write(file, box.read("small.yaml"));
  const Json report = box.report("run --html run.html --set pes=4 -w " + shell_word(file));
  const Json seen = browse(box, box.read("run.html"));
  CHECK(contains(seen["text"].get<std::string>(), R"(<b>"a, b"<b>)"));
  CHECK(contains(seen["text"].get<std::string>(), awkward_name + ".STATE_1"));
  CHECK(seen["charts"]["Load of each PE"][0][0] == report["pe_entries"]);
  CHECK(seen["charts"]["FIFO occupancy"][0][0].size() ==
        report["fifo"]["cycles_by_fullest_level"].size());

  // States, then two ports' writes and reads, then the products.
  const Json& lanes = seen["charts"]["Schedule"][0];
  const Json& phase = report["phases"][0];
  CHECK(lanes[5].size() == report["ops"].size());
  CHECK(lanes[5][0]["x"] == Json{phase["launch"], phase["matrix_end"]});
  CHECK(std::ranges::any_of(lanes[1], [](const Json& dot) { return dot["y"] < 1.0; }));
}

TEST_CASE("Chromium draws a dense engine's layers and roofline") {
  if (!all_tests()) {
    return;
  }
  const Sandbox box;
  const Json report = box.report("run zhang-fpga15 -w tutorial-cnn --steps 1 --html run.html");
  const Json charts = browse(box, box.read("run.html"))["charts"];
  const Json& layers = report["layers"];
  CHECK(charts["Schedule"][0][0].size() == layers.size());
  CHECK(charts["Schedule"][0][0][1]["bar"]["text"] == layers[1]["name"]);
  CHECK(charts["Cycles of each layer"][0][0][1] == layers[1]["busy_cycles"]);
  CHECK(charts["Roofline"][0].back().back()["y"] == report["gops"]["peak"]);
}

TEST_CASE("Chromium draws a sweep, its failed point and its Pareto front") {
  if (!all_tests()) {
    return;
  }
  const Sandbox box;
  const std::string page = sweep_html(made_up_sweep());
  const Json seen = browse(box, page);
  const std::string text = seen["text"];
  CHECK(contains(text, "Sweep of " + awkward_name + " on =1+1"));
  CHECK(contains(text, "pes=2, fifo_depth=1, memory.model=ideal failed: no " + awkward_name));
  CHECK(contains(text, "2\tfailed\t100"));  // a row of the heat map
  const Json& charts = seen["charts"];
  CHECK(charts["Against pes"][0] == Json::parse("[[1000, null, 250], [200, 100, 50]]"));
  CHECK(charts["Against fifo_depth"][0] == Json::parse("[[10, 50], [null, 50], [10, 50]]"));
  CHECK(charts["Latency against cost"][0][0] == Json{200, 100, 50});
  CHECK(charts["Where the time goes, by fifo_depth"][0] == Json::parse("[[10, 50], [90, 50]]"));

  const Json held = browse(box, page, R"(
    const select = document.querySelectorAll('main > .controls select')[2];
    select.selectedIndex = 0;
    select.dispatchEvent(new Event('change'));)");
  CHECK(held["charts"]["Against pes"][0] == Json::parse("[[2000, 1000, 500], [400, 200, 100]]"));
}

TEST_CASE("Chromium lists the reasons of a sweep in which every point failed") {
  if (!all_tests()) {
    return;
  }
  Json sweep = made_up_sweep();
  for (Json& point : sweep["points"]) {
    point.update({{"status", "too large"}, {"pareto", false}, {"report", nullptr}});
  }
  const Json seen = browse(Sandbox(), sweep_html(sweep));
  CHECK(contains(seen["text"].get<std::string>(), "12 failed"));
  CHECK(seen["charts"].empty());
}

}  // namespace esesim::test
