// The engines beside a memory that is as demanding as DRAMSys and an AXI bus together.
#include <tlm_utils/multi_passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <bit>
#include <map>
#include <optional>

#include "compile/fixed_reference.hpp"
#include "compile/sparse_compiler.hpp"
#include "config/design_file.hpp"
#include "dense/dense_accelerator.hpp"
#include "engines/dense/compile/dense_compiler.hpp"
#include "graph/random.hpp"
#include "memory/aligned_block.hpp"
#include "netlist/kernel.hpp"
#include "sparse/sparse_accelerator.hpp"
#include "support/catch.hpp"
#include "support/isolated.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"
#include "workload/workload.hpp"

namespace esesim::test {
namespace {

DECLARE_EXTENDED_PHASE(passing_remark);

/// Faults a request that is not an aligned power of two of up to `longest` bytes, or that leaves
/// the image. It answers out of order, moves data only as it answers, and insists on END_RESP.
class StrictMemory : public sc_core::sc_module {
 public:
  StrictMemory(const sc_core::sc_module_name& name, std::size_t size, std::size_t longest)
      : sc_module(name), bytes(size, 0xa5), longest_(longest) {
    socket.register_nb_transport_fw(this, &StrictMemory::request);
    socket.register_transport_dbg(this, &StrictMemory::move);
    SC_METHOD(respond);
    sensitive << due_;
    dont_initialize();
  }

  tlm_utils::multi_passthrough_target_socket<StrictMemory> socket{"socket"};
  std::vector<std::uint8_t> bytes;
  std::size_t requests = 0;
  unsigned longest_seen = 0;

 private:
  SC_HAS_PROCESS(StrictMemory);

  tlm::tlm_sync_enum request(int port, Payload& payload, tlm::tlm_phase& phase,
                             sc_core::sc_time& delay) {
    const unsigned length = payload.get_data_length();
    require(phase == tlm::BEGIN_REQ && payload.has_mm(), "not a request with a memory manager");
    require(std::has_single_bit(length) && length <= longest_, "a length that is not allowed");
    require(payload.get_address() % length == 0, "an unaligned request");
    require(payload.get_byte_enable_ptr() == nullptr && payload.get_streaming_width() == length,
            "byte enables or streaming");
    ++requests;
    longest_seen = std::max(longest_seen, length);
    payload.acquire();
    delay += sc_core::sc_time(random_.below(8), sc_core::SC_NS);
    const sc_core::sc_time latency =
        delay + sc_core::sc_time(1 + random_.below(200), sc_core::SC_NS);
    pending_.insert({sc_core::sc_time_stamp() + latency, {port, &payload}});
    due_.notify(latency);
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }

  unsigned move(int /*port*/, Payload& payload) {
    const unsigned length = payload.get_data_length();
    require(payload.get_address() + length <= bytes.size(), "an access beyond the image");
    std::uint8_t* place = &bytes[payload.get_address()];
    std::copy_n(payload.is_read() ? place : payload.get_data_ptr(), length,
                payload.is_read() ? payload.get_data_ptr() : place);
    return length;
  }

  void respond() {
    while (!pending_.empty() && pending_.begin()->first <= sc_core::sc_time_stamp()) {
      const auto [port, payload] = pending_.extract(pending_.begin()).mapped();
      move(port, *payload);
      payload->set_response_status(tlm::TLM_OK_RESPONSE);
      tlm::tlm_phase phase = passing_remark;
      sc_core::sc_time delay;
      require(socket[port]->nb_transport_bw(*payload, phase, delay) == tlm::TLM_ACCEPTED,
              "an ignorable phase was not ignored");
      phase = tlm::BEGIN_RESP;
      const tlm::tlm_sync_enum status = socket[port]->nb_transport_bw(*payload, phase, delay);
      require(status == tlm::TLM_UPDATED && phase == tlm::END_RESP, "no END_RESP");
      payload->release();
    }
    if (!pending_.empty()) {
      due_.notify(pending_.begin()->first - sc_core::sc_time_stamp());
    }
  }

  std::size_t longest_;
  Random random_{1, "strict"};
  std::multimap<sc_core::sc_time, std::pair<int, Payload*>> pending_;
  sc_core::sc_event due_;
};

/// Runs an image once, from the start of the simulation. Without `max_bytes` the accelerator is
/// told nothing about the memory, and must keep its requests to 256 bytes.
class StrictPlatform : public sc_core::sc_module {
 public:
  StrictPlatform(const sc_core::sc_module_name& name, Accelerator& accelerator, MemoryImage image,
                 const DmaParams& port, std::optional<unsigned> max_bytes)
      : sc_module(name),
        memory("memory", image.end,
               std::min({4096U, max_bytes.value_or(256), port.burst_words * port.word_bytes()})),
        image_(std::move(image)) {
    if (max_bytes) {
      accelerator.set_max_request_bytes(*max_bytes);
    }
    for (std::size_t index = 0; index < accelerator.ports(); ++index) {
      accelerator.port(index).bind(memory.socket);
    }
    bus_.bind(accelerator.registers());
    accelerator.interrupt().bind(interrupt_);
    SC_METHOD(start);
  }

  std::vector<Region> run() {
    for (const auto* regions : {&image_.model, &image_.inputs}) {
      for (const Region& region : *regions) {
        std::ranges::copy(region.bytes, memory.bytes.data() + region.address);
      }
    }
    run_kernel();
    for (Region& region : image_.outputs) {
      const auto stored = std::span(memory.bytes).subspan(region.address, region.size);
      region.bytes.assign(stored.begin(), stored.end());
    }
    return image_.outputs;
  }

  StrictMemory memory;

 private:
  SC_HAS_PROCESS(StrictPlatform);

  void start() {
    for (auto [address, value] : {std::pair(Control::program_register, image_.program),
                                  std::pair(Control::start_register, Address{1})}) {
      Payload payload;
      prepare(payload, tlm::TLM_WRITE_COMMAND, address,
              {reinterpret_cast<std::uint8_t*>(&value), sizeof value});
      sc_core::sc_time delay;
      bus_->b_transport(payload, delay);
    }
  }

  MemoryImage image_;
  tlm_utils::simple_initiator_socket<StrictPlatform> bus_;
  sc_core::sc_signal<bool> interrupt_;
};

std::optional<unsigned> request_limit(std::uint64_t seed) {
  return std::array<std::optional<unsigned>, 4>{std::nullopt, 32, std::nullopt, 65'536}.at(seed %
                                                                                           4);
}

using Choices = std::vector<std::pair<std::string, std::vector<std::string>>>;

/// A value for each key of `choices`, and for each key of the memory port.
std::vector<std::string> random_settings(Random& random, Choices choices) {
  choices.insert(choices.end(), {{"memory.port_bits", {"16", "64", "512", "16384"}},
                                 {"memory.fifo_words", {"1", "5", "256"}},
                                 {"memory.burst_words", {"1", "3", "16", "4096"}}});
  std::vector<std::string> settings;
  for (const auto& [key, values] : choices) {
    settings.push_back(key + "=" + values[random.below(values.size())]);
  }
  return settings;
}

}  // namespace

TEST_CASE("the sparse engine gives right outputs beside a strict memory") {
  const Sandbox box;
  box.write("net.yaml", R"(
layers:
  - {type: lstm, inputs: 37, cells: 45}
  - {type: gru, cells: 19, bidirectional: true}
  - {type: fc, outputs: 151}
)");
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed, "strict sparse");
    const auto settings = random_settings(random, {{"channels", {"1", "3", "4"}},
                                                   {"pes", {"1", "5", "8"}},
                                                   {"buffers.entries", {"64", "512"}}});
    INFO(join(settings, " "));
    const Json seen = isolated([&] {
      const Design design = load_design("ese", settings);
      const Workload workload = load_workload(box.path("net.yaml").string(), seed);
      const Stimulus stimulus = workload.interface->synthesise(workload.network, 4, 3, seed);
      const Compiled compiled = compile_sparse(workload.network, stimulus, design);
      sparse::SparseAccelerator accelerator("accelerator", sparse_setup(design));
      StrictPlatform platform("platform", accelerator, compiled.executable.image, design.port,
                              request_limit(seed));
      const FixedRun reference =
          run_fixed(compiled.network, compiled.quantised, compiled.inputs.values, stimulus.streams,
                    stimulus.steps);
      const bool exact = compiled.read_outputs(platform.run()) == reference.outputs;
      return Json{{"exact", exact}, {"requests", platform.memory.requests}};
    });
    CHECK(seen["exact"] == true);
    CHECK(seen["requests"] > 20);
  }
}

TEST_CASE("requests are of 256 bytes unless the platform allows more") {
  const Sandbox box;
  box.write("fc.yaml", "layers:\n  - {type: fc, inputs: 256, outputs: 256}\n");
  const auto longest_request = [&](std::optional<unsigned> max_bytes) {
    return isolated([&] {
      const Design design = load_design("ese", {"channels=1"});
      const Workload workload = load_workload(box.path("fc.yaml").string(), 1);
      const Stimulus stimulus = workload.interface->synthesise(workload.network, 1, 1, 1);
      const Compiled compiled = compile_sparse(workload.network, stimulus, design);
      sparse::SparseAccelerator accelerator("accelerator", sparse_setup(design));
      StrictPlatform platform("platform", accelerator, compiled.executable.image, design.port,
                              max_bytes);
      platform.run();
      return Json(platform.memory.longest_seen);
    });
  };
  CHECK(longest_request(std::nullopt) == 256);
  CHECK(longest_request(4096) == 1024);  // the design's 16 words
}

TEST_CASE("the dense engines give right outputs beside a strict memory") {
  const Sandbox box;
  box.write("cnn.yaml", R"(
input: [3, 23, 29]
layers:
  - {type: conv, outputs: 7, kernel: 3}
  - {type: conv, outputs: 5, kernel: 3}
  - {type: fc, outputs: 11}
)");
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    Random random(seed, "strict dense");
    const auto settings = random_settings(random, {{"engine", {"tiled", "convolver"}},
                                                   {"composition", {"sequential", "pipeline"}},
                                                   {"numbers.map_bits", {"8", "16"}},
                                                   {"tile.output_words", {"30", "1024"}},
                                                   {"on_chip.weights", {"false"}},
                                                   {"on_chip.map_kib", {"0"}}});
    INFO(join(settings, " "));
    const Json seen = isolated([&] {
      const Design design = load_design("mobilenetv2-zedboard", settings);
      const Workload workload = load_workload(box.path("cnn.yaml").string(), seed);
      const Stimulus images =
          workload.interface->for_images(step_role).synthesise(workload.network, 1, 2, seed);
      const dense::CompiledCnn compiled =
          dense::compile_dense(workload.network, images, design, {});
      dense::DenseAccelerator accelerator("accelerator", compiled.plan.setup);
      StrictPlatform platform("platform", accelerator, compiled.image, design.port,
                              request_limit(seed));
      const FixedRun reference =
          run_fixed(compiled.network, compiled.quantised, compiled.inputs.values, 1, 2);
      return Json{{"exact", compiled.read_outputs<Value>(platform.run()) == reference.outputs},
                  {"requests", platform.memory.requests}};
    });
    CHECK(seen["exact"] == true);
    CHECK(seen["requests"] > 20);
  }
}

TEST_CASE("aligned blocks cover a range, and a read fetches no line twice") {
  Random random(1, "blocks");
  for (int round = 0; round < 2000; ++round) {
    const std::uint64_t limit = std::uint64_t{1} << random.below(13);
    const std::uint64_t line = std::min<std::uint64_t>(64, limit);
    const Address first = random.below(10'000);
    const Address end = first + 1 + random.below(round % 2 == 0 ? 100 : 3000);
    bool right = true;
    const auto check_shape = [&](const AlignedBlock& block) {
      right &= std::has_single_bit(block.bytes) && block.bytes <= limit &&
               block.address % block.bytes == 0;
    };
    for (Address next = first; next < end;) {
      const AlignedBlock block = first_block_within(next, end, limit);
      check_shape(block);
      right &= block.address == next && block.end() <= end;
      next = block.end();
    }
    std::uint64_t lines = 0;
    for (Address next = first; next < end;) {
      const AlignedBlock block = first_block_around(next, end, limit, line);
      check_shape(block);
      right &= block.address <= next;
      lines += ceil_div(block.bytes, line);
      next = block.end();
    }
    CAPTURE(first, end, limit);
    REQUIRE(right);
    REQUIRE(lines == ceil_div(end, line) - first / line);
  }
}

}  // namespace esesim::test
