#include <fmt/ranges.h>
#include <sys/resource.h>

#include <array>
#include <cmath>
#include <numeric>

#include "graph/random.hpp"
#include "support/caps.hpp"
#include "support/catch.hpp"
#include "support/error.hpp"
#include "support/isolated.hpp"
#include "support/matrices.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"
#include "workload/matrix/matrix_files.hpp"

namespace esesim::test {
namespace {

DenseRows dense_rows(const SparseMatrix& matrix) {
  DenseRows rows(matrix.rows(), std::vector<float>(matrix.columns()));
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    REQUIRE(std::ranges::is_sorted(matrix.row_columns(row)));
    for (std::size_t i = 0; i < matrix.row_values(row).size(); ++i) {
      REQUIRE(matrix.row_values(row)[i] != 0);
      rows[row][matrix.row_columns(row)[i]] = matrix.row_values(row)[i];
    }
  }
  return rows;
}

DenseRows market_rows(const std::string& text) {
  const Sandbox box;
  box.write("a.mtx", text);
  return dense_rows(read_matrix_market(box.path("a.mtx")));
}

std::string market(const std::string& rest) { return "%%MatrixMarket matrix " + rest; }

}  // namespace

TEST_CASE("every form of Matrix Market gives its entries") {
  CHECK(market_rows(market("array real general\n2 3\n1\n2\n0\n4\n5\n6\n")) ==
        DenseRows{{1, 0, 5}, {2, 4, 6}});
  CHECK(market_rows(market("array integer symmetric\n2 2\n1\n2\n3\n")) ==
        DenseRows{{1, 2}, {2, 3}});
  CHECK(market_rows(market("array real skew-symmetric\n3 3\n1\n2\n3\n")) ==
        DenseRows{{0, -1, -2}, {1, 0, -3}, {2, 3, 0}});
  CHECK(market_rows(market("coordinate pattern symmetric\n2 2 2\n1 1\n1 2\n")) ==
        DenseRows{{1, 1}, {1, 0}});
  CHECK(market_rows(market("coordinate real skew-symmetric\n2 2 1\n2 1 3\n")) ==
        DenseRows{{0, -3}, {3, 0}});
  CHECK(market_rows(
            market("coordinate real general\n1 3 5\n1 3 +.5\n1 1 2\n1 3 1.5D+1\n1 1 -2\n1 2 0")) ==
        DenseRows{{0, 0, 15.5}});
  CHECK(market_rows(market("coordinate real general\n1 1 1\n1 1 -1e-60")) ==
        DenseRows{{-std::numeric_limits<float>::min()}});
}

TEST_CASE("a matrix reads the same however its text was saved") {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const std::vector<std::string> lines = {"\xEF\xBB\xBF",
                                            "%%MATRIXMARKET  Matrix COORDINATE Real General",
                                            "% note",
                                            "",
                                            " 2\t2  2 ",
                                            "2 1 3 % why",
                                            "",
                                            "1.0 2 4e0",
                                            ""};
    CHECK(market_rows(join(lines, end)) == DenseRows{{0, 4}, {3, 0}});
  }
}

// A line with a comment after it is not plain, so the general reader takes it.
TEST_CASE("the fast path reads each line as the general reader does, or leaves it to that") {
  const Sandbox box;
  const auto outcome = [&](const std::string& lines, std::size_t count) -> std::string {
    box.write("a.mtx", market(fmt::format("coordinate real general\n1 9999 {}\n{}1 9999 1\n% end\n",
                                          count + 1, lines)));
    try {
      const SparseMatrix matrix = read_matrix_market(box.path("a.mtx"));
      return fmt::format("{} {}", matrix.row_columns(0), matrix.row_values(0));
    } catch (const InputError& error) {
      return error.what();
    }
  };
  Random random(1, "numbers");
  std::string plain;
  std::string commented;
  constexpr std::size_t count = 9000;  // The lines then cross several refills of the buffer.
  for (std::size_t column = 1; column <= count; ++column) {
    const float near =
        std::ldexp(random.signed_unit(0.5F), static_cast<int>(random.below(260)) - 140);
    const double tie = (double{near} + std::nextafter(near, 0.0F)) / 2;
    const std::array<const char*, 4> forms = {"{:.{}e}", "{:.{}f}", "{:.{}G}", "  {:#.{}g}\t"};
    const std::string line =
        fmt::format("1 {} ", column) + fmt::format(fmt::runtime(forms.at(random.below(4))),
                                                   column % 3 == 0 ? tie : near, random.below(25));
    plain += line + (column % 7 == 0 ? "\r\n" : "\n");
    commented += line + " %\n";
  }
  CHECK((outcome(plain, count) == outcome(commented, count)));
  CHECK(contains(outcome(plain + "1 0 1\n", count + 1), "a.mtx:9003: the column must be"));

  for (const std::string line :
       {"1 1 .",       "1 1 -",     "1 1 .5",        "1 1 5.",         "1 1 1e",
        "1 1 1e+",     "1 1 1e400", "1 1 1e0000002", "1 1 --1",        "1 1 1.2.3",
        "1 1 3.5e38",  "1 1 -0",    "1 1 1 1",       "2 1 1",          "1 10000 1",
        "1 1.5 1",     "1 1-5 1",   "000000001 1 1", "1 4294967297 1", "1 1 1\xE9",
        "1 1 16777217"}) {
    INFO(line);
    CHECK(outcome(line + "\n", 1) == outcome(line + " %\n", 1));
  }
}

TEST_CASE("shuffled and repeated entries add up to their matrix") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    Random random(seed, "market");
    DenseRows expected(1 + random.below(9), std::vector<float>(1 + random.below(9)));
    const std::size_t entries = random.below(60);
    std::string text = market(fmt::format("coordinate integer general\n{} {} {}\n", expected.size(),
                                          expected[0].size(), entries));
    for (std::size_t entry = 0; entry < entries; ++entry) {
      const std::size_t row = random.below(expected.size());
      const std::size_t column = random.below(expected[0].size());
      const int value = static_cast<int>(random.below(5)) - 2;
      expected[row][column] += static_cast<float>(value);
      text += fmt::format("{} {} {}\n", row + 1, column + 1, value);
    }
    CHECK(market_rows(text) == expected);
  }
}

TEST_CASE("a bad matrix file is refused by line and cause") {
  const std::string general = market("coordinate real general\n");
  const std::vector<std::tuple<std::string, std::string, std::string>> cases = {
      {"a.mtx", "", "starts with a line such as"},
      {"a.mtx", std::string("\xFF\xFE%\0", 4), "UTF-8"},
      {"a.mtx", market("coordinate complex general\n"), "complex"},
      {"a.mtx", market("coordinate real symmetric\n2 3 0\n"), "must be square"},
      {"a.mtx", market("coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n"), "both triangles"},
      {"a.mtx", market("coordinate real skew-symmetric\n2 2 1\n2 2 1\n"), "(2, 2) is not zero"},
      {"a.mtx", market("coordinate pattern general\n2 2 1\n1 2 7\n"), "has no value"},
      {"a.mtx", market("array real general\n16000000 16000000\n1\n"), "ends after 1 of"},
      {"a.mtx", general + "9 9 200000000\n1 1 1\n", "ends after 1 of its 200,000,000"},
      {"a.mtx", general + "2 2 1\n1 1 +-1\n", "needs a number, not '+-1'"},
      {"a.mtx", general + "99999999 2 0\n", "a.mtx:2: the number of rows"},
      {"a.mtx", general + "2 2 1\n0 1 1\n", "a.mtx:3: the row must be a whole number from 1 to 2"},
      {"a.mtx", general + "2 2 1\n1 2 inf\n", "entry (1, 2) is inf"},
      {"a.mtx", general + "2 2 1\n1 2 1e39\n", "32-bit float"},
      {"a.mtx", general + "2 2 1\n1 2 1,5\n", "'5' follows"},
      {"a.mtx", general + "2 2 1\n1 2\n", "entry (1, 2) needs a number"},
      {"a.mtx", general + "2 2 1\n1 1 1\n2 2 1\n", "a.mtx:4: there are more than the 1"},
      {"a.smtx", "16000000, 16, 200000000\n0 1\n", "there are 2 row offsets"},
      {"a.smtx", "2, 2, 2\n0 2 1\n0 1\n", "a.smtx:2: the next row offset"},
      {"a.smtx", "2, 2, 2\n0 1 1\n0\n", "the last row offset is 1"},
      {"a.smtx", "2, 2, 2\n0 1 2\n0 2\n", "a.smtx:3: a column index must be"},
      {"a.smtx", "2, 2, 2\n0 1 2\n0\n", "a column index is missing"},
      {"a.smtx", "2, 2, 2\n0 2 2\n1 1\n", "row 0 lists column 1 twice"},
      {"a.smtx", "2, 2, 1\n0 1 1\n1 1\n", "more than the 1"},
  };
  const Sandbox box;
  for (const auto& [name, text, cause] : cases) {
    box.write(name, text);
    box.check_refused("inspect " + name, {cause});
  }
}

TEST_CASE("an .smtx file gives its pattern, with values that are declared synthetic") {
  const Sandbox box;
  box.write("a.SMTX", "3, 4, 5\r\n0 2 2 5 \r\n3 0 0 1 2 \r\n");
  DenseRows pattern = dense_rows(read_smtx(box.path("a.SMTX"), 1));
  for (auto& row : pattern) {
    std::ranges::replace_if(
        row, [](float value) { return value != 0; }, 1);
  }
  CHECK(pattern == DenseRows{{1, 0, 0, 1}, {0, 0, 0, 0}, {1, 1, 1, 0}});
  CHECK(box.report("inspect a.SMTX")["synthetic_weights"] == true);
  CHECK(box.report("run -w a.SMTX")["ops"][0]["nonzeros"] == 5);
  box.write("empty.smtx", "2, 3, 0\n0 0 0 \n\n");
  CHECK(box.report("run -w empty.smtx")["ops"][0]["nonzeros"] == 0);
}

TEST_CASE("a matrix workload computes y = A x") {
  const Sandbox box;
  box.write("a.MTX", market("coordinate real general\n2 3 3\n1 1 2\n1 3 -1\n2 2 0.5\n"));
  box.write_arrays("x.npy", {{"", {{2, 3}, {1, 2, 3, -4, 0, 1}}}});
  box.report("run -w a.MTX --input x.npy --output y.npy");
  CHECK(largest_difference(box.read_array("y.npy"), {{2, 2}, {-1, 1, -9, 0}}) == 0);
}

TEST_CASE("published matrices read as SciPy reads them, and run on both designs") {
  const auto data = outside_data();
  if (!data) {
    return;
  }
  const Sandbox box;
  const auto lines = split(trimmed(read_file(*data / "matrices/expected.csv", 1U << 20U)), '\n');
  REQUIRE(lines.size() > 1);
  for (const std::string& line : std::span(lines).subspan(1)) {
    INFO(line);
    const std::vector<std::string> cells = split(trimmed(line), ',');
    const Path path = *data / "matrices" / cells[0];
    if (cells[4] == "not finite") {
      box.check_refused("run -w " + shell_word(path), {"entry (1, 1)", "not finite"});
      continue;
    }
    const SparseMatrix matrix = read_matrix_market(path);
    CHECK(Shape{matrix.rows(), matrix.columns(), matrix.nonzeros()} ==
          Shape{std::stoul(cells[1]), std::stoul(cells[2]), std::stoul(cells[3])});
    CHECK(std::accumulate(matrix.values().begin(), matrix.values().end(), 0.0) ==
          Approx(std::stod(cells[4])).epsilon(1e-5));
    for (const std::string design : {"ese", "eie"}) {
      const Json report = box.report("run " + design + " -w " + shell_word(path));
      CHECK(report["check"]["bit_exact"] == true);
      CHECK(report["ops"][0]["nonzeros"] == matrix.nonzeros());
    }
  }
}

TEST_CASE("20,000 x 20,000 with a million non-zeros runs in under 300 MB") {
  std::string text = market("coordinate real general\n20000 20000 1000000\n");
  Random random(1, "large");
  for (std::size_t entry = 0; entry < 1'000'000; ++entry) {
    text += fmt::format("{} {} 0.5\n", entry % 20'000 + 1,
                        entry / 20'000 * 400 + random.below(400) + 1);
  }
  const Sandbox box;
  box.write("a.mtx", text);
  const Json found = isolated([&] {
    const Outcome outcome = box.esesim("run -w a.mtx --json -");
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return Json{{"report", Json::parse(outcome.out)}, {"kib", usage.ru_maxrss}};
  });
  CHECK(found["report"]["ops"][0]["nonzeros"] == 1'000'000);
  if (!address_sanitizer) {
    CHECK(found["kib"].get<double>() * 1024 < 300e6);
  }
}

}  // namespace esesim::test
