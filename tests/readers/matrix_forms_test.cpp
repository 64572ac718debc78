#include <fmt/format.h>

#include <cstring>

#include "support/catch.hpp"
#include "support/line_reader.hpp"
#include "support/matrices.hpp"
#include "support/numpy.hpp"
#include "support/sandbox.hpp"
#include "workload/matrix/matrix_files.hpp"

namespace esesim::test {
namespace {

using NpyFiles = std::map<std::string, std::string>;

/// Every form below holds this matrix:  1 0 2 0
///                                      0 3 0 4
constexpr std::string_view small_market =
    "%%MatrixMarket matrix coordinate real general\n2 4 4\n1 1 1\n1 3 2\n2 2 3\n2 4 4\n";

void check_small_matrix(const Sandbox& box, const std::string& name) {
  INFO(name);
  box.write_arrays("x.npy", {{"", {{4}, {1, 2, 4, 8}}}});
  box.report("run --input x.npy --output y.npy --set pes=2 -w " + name);
  const Array y = box.read_array("y.npy");
  CHECK(y.shape == Shape{2});
  CHECK(y.values == std::vector<float>{9, 38});
  CHECK(box.report("inspect " + name)["total"]["nonzeros"] == 4);
}

template <class T>
std::string integer_npy(const std::vector<T>& numbers) {
  std::string bytes(numbers.size() * sizeof(T), '\0');
  std::memcpy(bytes.data(), numbers.data(), bytes.size());
  return npy_header({numbers.size()}, fmt::format("<i{}", sizeof(T))) + bytes;
}

std::string index_npy(const std::vector<std::int32_t>& numbers) { return integer_npy(numbers); }

std::string scipy_bytes(const std::string& format, const Array& data, NpyFiles members) {
  members["format"] = npy_header({}, "|S3") + format;
  members["data"] = npy_header(data.shape).append(npy_data(data));
  members.emplace("shape", integer_npy<std::int64_t>({2, 4}));
  return npz_bytes(members, NpzStorage::compressed);
}

TEST_CASE("a matrix may be compressed, archived or dense, and its input a lone vector") {
  const Sandbox box;
  box.write("m/m.mtx", small_market);
  box.write("m/m_b.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n1\n");
  box.write("other/notes.txt", "notes");
  box.write("other/._w.mtx", "attributes");
  box.write("other/w\u00e9.mtx", small_market);
  REQUIRE(box.shell("gzip -c m/m.mtx > m.MTX.GZ && tar czf m.tar.gz m/m_b.mtx m/m.mtx && "
                    "tar czf other.tgz --format=pax other")
              .status == 0);
  // The writer of .npz files makes the zip; its member is then renamed, to as many bytes.
  std::string zip = npz_bytes({{"\u00e9", std::string(small_market)}}, NpzStorage::compressed);
  for (std::size_t at = 0; (at = zip.find(".npy")) != std::string::npos;) {
    zip.replace(at, 4, ".mtx");
  }
  box.write("m.zip", zip);
  box.write_arrays("m.npy", {{"", {{2, 4}, {1, 0, 2, 0, 0, 3, 0, 4}}}});
  for (const std::string name :
       {"m/m.mtx", "m.MTX.GZ", "m.tar.gz", "other.tgz", "m.zip", "m.npy"}) {
    check_small_matrix(box, name);
  }
  CHECK(box.report("inspect m.tar.gz")["name"] == "m");
}

TEST_CASE("each of SciPy's sparse formats gives the same matrix") {
  const Sandbox box;
  const NpyFiles files = {
      {"csr.npz", scipy_bytes("csr", {{4}, {2, 1, 3, 4}},
                              {{"indices", index_npy({2, 0, 1, 3})},
                               {"indptr", integer_npy<std::int64_t>({0, 2, 4})}})},
      {"csc.npz",
       scipy_bytes("csc", {{4}, {1, 3, 2, 4}},
                   {{"indices", index_npy({0, 1, 0, 1})}, {"indptr", index_npy({0, 1, 2, 3, 4})}})},
      {"coo.npz", scipy_bytes("coo", {{6}, {4, 1, 2, 1, 2, 0}},
                              {{"row", index_npy({1, 0, 0, 1, 1, 0})},
                               {"col", index_npy({3, 0, 2, 1, 1, 1})}})},
      {"bsr.npz", scipy_bytes("bsr", {{2, 2, 2}, {2, 0, 0, 4, 1, 0, 0, 3}},
                              {{"indices", index_npy({1, 0})}, {"indptr", index_npy({0, 2})}})},
      {"dia.npz",
       scipy_bytes("dia", {{2, 4}, {1, 3, 9, 9, 9, 9, 2, 4}}, {{"offsets", index_npy({0, 2})}})}};
  for (const auto& [name, bytes] : files) {
    box.write(name, bytes);
    check_small_matrix(box, name);
  }
}

TEST_CASE("a SciPy matrix whose arrays disagree is refused") {
  const Sandbox box;
  const auto check = [&](const NpyFiles& members, const std::string& cause) {
    box.write("m.npz", scipy_bytes("csr", {{2}, {1, 1}}, members));
    box.check_refused("inspect m.npz", {"m.npz", cause});
  };
  check({{"indices", index_npy({0, 4})}, {"indptr", index_npy({0, 1, 2})}}, "[1, 4] is outside");
  check({{"indices", index_npy({0, -1})}, {"indptr", index_npy({0, 1, 2})}}, "[1, -1] is outside");
  check({{"indices", index_npy({0, 1})}, {"indptr", index_npy({0, 1, 3})}}, "'indptr' must rise");
  check({{"indices", index_npy({0})}, {"indptr", index_npy({0, 1, 2})}}, "'indices' is [1]");
  check({{"indices", index_npy({0, 1})}}, "no array 'indptr'");
  check({{"shape", integer_npy<std::int64_t>({2, 1LL << 40})}}, "out of range");
}

TEST_CASE("Lyra's GRU matrix, as SciPy saved it, is in blocks of 4 x 4") {
  const std::optional<Path> data = outside_data();
  if (!data) {
    return;
  }
  const SparseMatrix matrix = read_scipy_matrix(*data / "lyra" / "gru.npz");
  CHECK(matrix.rows() == 3072);
  CHECK(matrix.columns() == 1024);
  CHECK(matrix.nonzeros() == 3072 * 1024 / 16);
}

TEST_CASE("archives that are damaged, ambiguous or bombs are refused") {
  const Sandbox box;
  box.write("a.mtx", small_market);
  box.write("b.mtx", small_market);
  box.write("a.rb", "");
  REQUIRE(box.shell("tar czf two.tar.gz a.mtx b.mtx && tar czf rb.tar.gz a.rb && "
                    "gzip -c a.mtx | head -c 50 > cut.mtx.gz && gzip -c a.mtx > a.onnx.gz && "
                    "(head -c 8000000 /dev/zero | tr '\\0' %; echo) | gzip > piece && "
                    "for i in $(seq 40); do cat piece; done > bomb.smtx.gz")
              .status == 0);
  box.check_refused("inspect two.tar.gz", {"2 matrices", "a.mtx, b.mtx"});
  box.check_refused("inspect rb.tar.gz", {"rb.tar.gz", "Rutherford-Boeing"});
  box.check_refused("inspect cut.mtx.gz", {"cut.mtx.gz", "truncated"});
  box.check_refused("inspect a.onnx.gz", {"unpack it first"});
  box.check_refused("inspect bomb.smtx.gz", {"bomb.smtx.gz", "zip bomb"});
}

TEST_CASE("another tool's file is named, with the way to convert it") {
  const Sandbox box;
  for (const auto& [name, advice] : NpyFiles{{"m.h5", "format='onnx'"},
                                             {"m.keras", "format='onnx'"},
                                             {"m.tflite", "tf2onnx.convert --tflite"},
                                             {"m.pb", "TensorFlow"},
                                             {"m.MAT", "loadmat"},
                                             {"m.rb", "hb_read"}}) {
    box.write(name, "\x89 binary");
    box.check_refused("run -w " + name, {name, advice});
  }
  box.write("w.yaml", "weights: m.h5\nlayers: [{type: fc}]");
  box.check_refused("run -w w.yaml", {"m.h5", "Keras"});
  box.write("w.yaml", "architecture: {cores: 4}");
  box.check_refused("run -w w.yaml", {"needs 'layers'", "'architecture'"});
  box.write_arrays("cube.npy", {{"", {{1, 1, 2}, {1, 2}}}});
  box.check_refused("run -w cube.npy", {"[1, 1, 2]", "[rows, columns]"});
}

TEST_CASE("lines of any length and ending are the same wherever the reader's chunks end") {
  const Sandbox box;
  for (unsigned seed = 0; seed < 12; ++seed) {
    Random random(seed, "lines");
    const std::string end = std::vector<std::string>{"\n", "\r\n", "\r"}[seed % 3];
    // The first line ends on or beside the end of the first chunk.
    std::vector<std::string> lines = {std::string(65'533 + seed / 3, 'a')};
    std::string text = lines[0];
    for (int count = 0; count < 200; ++count) {
      lines.emplace_back(random.below(count % 50 == 7 ? 300'000 : 4), 'b');
      text += end + lines.back();
    }
    box.write("t", text + end);
    LineReader reader(box.path("t"), {});
    std::vector<std::string> read;
    while (const auto line = reader.next()) {
      read.emplace_back(*line);
    }
    CHECK((read == lines));
  }
}

}  // namespace
}  // namespace esesim::test
