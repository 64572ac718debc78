#include <fmt/core.h>

#include <cstring>
#include <limits>

#include "checkpoint/models.hpp"
#include "support/catch.hpp"
#include "support/error.hpp"
#include "workload/checkpoint/checkpoint.hpp"

namespace esesim::test {
namespace {

std::string one_tensor(const std::string& fields, std::size_t bytes) {
  return safetensors_bytes(R"({"weight": {)" + fields + "}}", std::string(bytes, '\1'));
}

void check_weights_refused(const std::string& name, const std::string& bytes,
                           std::vector<std::string> words) {
  const Sandbox box;
  box.write(name, bytes);
  box.write("w.yaml", "weights: " + name + "\nlayers: [{type: fc}]\n");
  words.push_back(name);
  box.check_refused("run -w w.yaml", words);
}

/// Every value of a checkpoint, or nothing if it is refused.
std::optional<std::vector<float>> all_values(const Path& path) {
  try {
    const Checkpoint checkpoint(path);
    std::vector<float> values;
    for (const std::string& name : checkpoint.names()) {
      std::ranges::copy(checkpoint.read(name).values, std::back_inserter(values));
    }
    return values;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

TEST_CASE("a checkpoint that is cut anywhere is refused") {
  const Sandbox box;
  for (const std::string model : {"rnn_cell", "rnn_relu"}) {
    const std::string whole = read_file(fixture_file(model, "weights"), 1U << 20U);
    for (std::size_t size = 0; size <= whole.size(); ++size) {
      box.write("cut", whole.substr(0, size));
      CHECK(all_values(box.path("cut")).has_value() == (size == whole.size()));
    }
  }
}

TEST_CASE("a changed byte in an archive's values never goes unnoticed") {
  const Sandbox box;
  const Array array = seeded_array({4, 4}, 1);
  box.write_arrays("w.npz", {{"weight", array}});
  const std::string whole = box.read("w.npz");
  const std::size_t first = whole.find(npy_data(array));
  for (std::size_t place = first; place < first + npy_data(array).size(); ++place) {
    std::string bytes = whole;
    bytes[place] ^= 1;
    box.write("w.npz", bytes);
    CHECK_FALSE(all_values(box.path("w.npz")));
  }
}

TEST_CASE("a safetensors header that lies is refused") {
  const auto check = [](const std::string& bytes, const std::string& word) {
    check_weights_refused("w.safetensors", bytes, {word});
  };
  const std::string f32 = R"("dtype": "F32", )";
  check(one_tensor(f32 + R"("shape": [2, 2], "data_offsets": [0, 12])", 12), "takes 16 bytes");
  check(one_tensor(f32 + R"("shape": [1, 1], "data_offsets": [4, 8])", 8), "gap");
  check(one_tensor(f32 + R"("shape": [1, 1], "data_offsets": [0, 4])", 5), "too long");
  check(one_tensor(f32 + R"("shape": [16384, 16384], "data_offsets": [0, 1073741824])", 4),
        "truncated");
  check(one_tensor(f32 + R"("shape": [4294967296, 4294967296], "data_offsets": [0, 0])", 0),
        "limit");
  check(one_tensor(f32 + R"("shape": [-1, 1], "data_offsets": [0, 4])", 4), "'weight'");
  check(one_tensor(f32 + R"("shape": [1, 1])", 4), "data_offsets");
  check(one_tensor(f32 + R"("shape": )" + std::string(100'000, '['), 4), "'weight'");
  check(one_tensor(R"("dtype": "F8_E4M3", "shape": [1, 1], "data_offsets": [0, 1])", 1), "F8_E4M3");
  const std::string entry = "{" + f32 + R"("shape": [1, 1], "data_offsets": [0, 4]})";
  check(safetensors_bytes(R"({"a": )" + entry + R"(, "b": )" + entry + "}", "1234"), "overlap");
  check(safetensors_bytes(R"({"a": )" + entry + R"(, "a": )" + entry + "}", "1234"), "two arrays");
  check(safetensors_bytes("{]", ""), "JSON");
  check(std::string(8, '\xff') + "{}", "does not fit");
}

TEST_CASE("a NumPy header that lies is refused, as input and as weights") {
  const std::string nan(npy_data({{}, {1, 2, std::numeric_limits<float>::quiet_NaN(), 4}}));
  for (const auto& [bytes, word] : std::vector<std::pair<std::string, std::string>>{
           {npy_header({16384, 16384}) + "1234", "truncated"},
           {npy_header({1, 1}) + "12345678", "more data"},
           {npy_header({1U << 20U, 1U << 20U}), "limit"},
           {npy_header({1, 1}, "|O") + "pickle", "'|O'"},
           {npy_header({1, 1}, "<c8") + "12345678", "'<c8'"},
           {npy_header({2, 2}) + nan, "[1, 0] is NaN"},
           {npy_header({1, 1}).substr(0, 40), "truncated"},
           {"1, 2, 3, 4, 5\n", "not a NumPy"}}) {
    check_weights_refused("w.npz", npz_bytes({{"weight", bytes}}), {word});
    const Sandbox box;
    box.write("x.npy", bytes);
    box.check_refused("run --input x.npy", {"x.npy", word});
  }
}

TEST_CASE("a zip bomb is refused, but heavily pruned weights are not") {
  const Sandbox box;
  const auto packed = [](const Shape& shape, const char* type, std::size_t bytes, std::size_t gap) {
    std::string npy = npy_header(shape, type);
    const std::size_t start = npy.size();
    npy.resize(start + bytes);
    for (std::size_t place = 3; place < bytes; place += gap) {
      npy[start + place] = 0x3f;
    }
    return npz_bytes({{"weight", npy}}, NpzStorage::compressed);
  };
  const std::string pruned = packed({4096, 5120}, "<f4", 80U << 20U, 40'000);
  box.write("w.npz", pruned);
  CHECK(Checkpoint(box.path("w.npz")).read_matrices("weight", 1)[0].nonzeros() == 2098);
  box.write("w.npz", packed({4096, 5120}, "|u1", 20U << 20U, 40'000));
  box.check_refused("run --input w.npz", {"w.npz", "zip bomb"});

  // The same data, with the size of 4 GB that a bomb of its length declares.
  std::string bomb = pruned;
  const std::uint32_t size = 4'000'000'000;
  std::memcpy(&bomb[bomb.rfind("PK\1\2") + 24], &size, sizeof size);
  check_weights_refused("w.npz", bomb, {"weight.npy", "4,000,000,000", "zip bomb"});
}

TEST_CASE("a pickle is refused with the Python that converts it") {
  std::string archive = npz_bytes({{"m/data", "x"}});
  for (std::size_t place = 0; (place = archive.find(".npy")) != std::string::npos;) {
    archive.replace(place, 4, ".pkl");
  }
  for (const std::string& bytes : {archive, std::string("\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9")}) {
    check_weights_refused("m.pt", bytes, {"pickle", "torch.load('m.pt'", "numpy.savez('m.npz'"});
  }
  check_weights_refused("m.safetensors", "version https://git-lfs.github.com/spec/v1\n",
                        {"git lfs pull"});
}

TEST_CASE("absurd layer lists are refused before they take memory") {
  const Sandbox box;
  for (const std::string layer :
       {"lstm, inputs: 8, cells: 16777216", "lstm, inputs: 8, cells: 200000",
        "gru, inputs: 8, cells: 200000, layers: 256", "fc, inputs: 1000000, outputs: 1000000"}) {
    box.write("w.yaml", "layers: [{type: " + layer + "}]");
    const Outcome outcome = box.esesim("run -w w.yaml --set channels=1");
    INFO(outcome.err);
    CHECK(outcome.status == 2);
    CHECK((contains(outcome.err, "limit") || contains(outcome.err, "in all")));
  }
}

TEST_CASE("a stray comma, which gives the YAML parser endless documents, is refused") {
  const Sandbox box;
  for (const char* text : {",", "{layers: []},"}) {
    box.write("w.yaml", text);
    box.check_refused("run -w w.yaml", {"w.yaml", "not valid YAML"});
  }
}

TEST_CASE("arrays are read in any element type, byte order and layout") {
  const Sandbox box;
  const auto values = [&](const std::string& npy) {
    box.write("x.npy", npy);
    return box.read_array("x.npy").values;
  };
  using Floats = std::vector<float>;
  using namespace std::string_literals;
  CHECK(values(npy_header({3}, "<f2") + "\x00\xc1\x01\x00\xff\x7b"s) ==
        Floats{-2.5F, 0x1p-24F, 65504});
  CHECK(values(npy_header({1}, "<V2") + "\x20\xc0") == Floats{-2.5F});
  CHECK(values(npy_header({1}, ">f8") + "\xc0\x04\0\0\0\0\0\0"s) == Floats{-2.5F});
  CHECK(values(npy_header({2}, ">i2") + "\xff\xfe\x01\x00"s) == Floats{-2, 256});

  std::mt19937 random(5);
  for (int trial = 0; trial < 50; ++trial) {
    Shape shape(1 + random() % 4);
    std::ranges::generate(shape, [&] { return 1 + random() % 4; });
    std::string npy = npy_header(shape, "|u1");
    npy.replace(npy.find("False"), 5, "True ");
    Floats expected(element_count(shape));
    for (std::size_t stored = 0; stored < expected.size(); ++stored) {
      std::size_t rest = stored;
      std::size_t place = 0;
      for (const std::size_t extent : shape) {
        place = place * extent + std::exchange(rest, rest / extent) % extent;
      }
      npy += static_cast<char>(stored);
      expected[place] = static_cast<float>(stored);
    }
    CHECK(values(npy) == expected);
    box.write("w.npz", npz_bytes({{"w", npy}}));
    const auto matrices = Checkpoint(box.path("w.npz")).read_matrices("w", 1);
    CHECK(std::ranges::equal(matrices[0].values(), std::span(expected).subspan(1)));
  }
}

}  // namespace esesim::test
