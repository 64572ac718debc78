#include <algorithm>
#include <random>

#include "report/text_lines.hpp"
#include "study/escapes.hpp"
#include "study/report_fields.hpp"
#include "study/study_support.hpp"
#include "study/sweep/candidate.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim::test {

TEST_CASE("an axis takes lists, counting, adding and multiplying ranges") {
  const auto values = [](const char* text) { return join(parse_axis(text).values, " "); };
  CHECK(values("pes=8,4, 2") == "8 4 2");
  CHECK(values("pes=1..4") == "1 2 3 4");
  CHECK(values("pes=8..30+8") == "8 16 24");
  CHECK(values("pes=4..256x2") == "4 8 16 32 64 128 256");
  CHECK(values("pes=1..4,2..16x2,5") == "1 2 3 4 8 16 5");
  CHECK(values("prune.density=0.1..0.7+0.1") == "0.1 0.2 0.3 0.4 0.5 0.6 0.7");
  CHECK(values("prune.density=1e-3,null") == "1e-3 null");
  CHECK(values("seed=4294967294..4294967295") == "4294967294 4294967295");
  CHECK(values("workload=../1..2.yaml,ese-lstm1") == "../1..2.yaml ese-lstm1");
  CHECK(parse_axis(" PES =1").key == "pes");
  for (const char* bad : {"pes", "pes=", "pes=1,,2", "pes=8..1", "pes=1..8+0", "pes=1..8x1",
                          "pes=0..8x2", "pes=1..", "pes=1...8", "pes=1:8", "pes=1-8", "pes=1 2",
                          "pes=[1,2]", "prune.density=0.1..0.5", "seed=0..4000000000"}) {
    INFO(bad);
    CHECK_THROWS_AS(parse_axis(bad), InputError);
  }
}

TEST_CASE("the Pareto front is the points that no other beats") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::vector<double>> points(random() % 30);
    for (auto& point : points) {
      point.resize(2 + random() % 2);
      std::ranges::generate(point, [&] { return random() % 5; });
    }
    std::vector<bool> expected;
    for (const auto& point : points) {
      bool beaten = false;
      for (const auto& other : points) {
        beaten |= other.size() == point.size() && other != point && other[0] <= point[0] &&
                  other[1] <= point[1] && other.back() <= point.back();
      }
      expected.push_back(!beaten);
    }
    CHECK(pareto_front(points) == expected);
  }
}

TEST_CASE("any text comes back from a CSV field, and never as a formula") {
  std::mt19937 random(2);
  const std::string letters = "a1 ,;\"'=+-@\t\r\n";
  for (int round = 0; round < 500; ++round) {
    std::string text(random() % 6, ' ');
    std::ranges::generate(text, [&] { return letters[random() % letters.size()]; });
    const std::string back = parse_csv("a,b\n" + csv_text(text) + ",x\n").at(0).at("a");
    CHECK((back == text || back == "'" + text));
    CHECK(trimmed(back).find_first_of("=+-@") != 0);
  }
  CHECK(csv_text("=1+1") == "'=1+1");
  CHECK(csv_text("a-b") == "a-b");
  CHECK(csv_value(-1.5) == "-1.5");
}

TEST_CASE("XML text holds nothing that XML forbids") {
  CHECK(xml_text("a<&\"\x01\xff\uFFFF\uFFFE") == "a&lt;&amp;&quot;\\x01\uFFFD\uFFFD\uFFFD");
  CHECK(xml_text("]]>\nx\n") == "]]&gt;\nx\n");
}

TEST_CASE("a dotted name reaches into objects and lists, and nowhere else") {
  const Json report = Json::parse(R"({"a": {"b": [5, {"c": 7}]}, "n": 1})");
  CHECK(report_field(report, "a.b.0") == 5);
  CHECK(report_field(report, "a.b.1.c") == 7);
  for (const char* absent : {"", "x", "a.b.2", "a.b.c", "n.", "n.0", "a.b.0.c"}) {
    INFO(absent);
    CHECK(report_field(report, absent).is_null());
  }
}

TEST_CASE("a table aligns by characters, and a short row runs on") {
  Table table({{"name", Align::left}, {"n"}, {"m"}});
  table.add({"größte", "100", "1"});
  table.add({"a\nb", "a long reason"});
  CHECK(table.text(1) ==
        " name      n  m\n"
        " größte  100  1\n"
        " a\\x0ab  a long reason\n");
}

}  // namespace esesim::test
