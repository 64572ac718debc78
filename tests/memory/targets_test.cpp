// Our TLM-2.0 targets, as somebody else's platform sees them.
#include <tlm_utils/simple_initiator_socket.h>

#include "memory/ddr3_memory.hpp"
#include "netlist/kernel.hpp"
#include "support/catch.hpp"
#include "support/isolated.hpp"
#include "support/sandbox.hpp"
#include "system/control.hpp"

namespace esesim::test {
namespace {

DECLARE_EXTENDED_PHASE(ignorable_hint);

/// Runs a script in a thread of its own, which may wait.
class Visitor : public sc_core::sc_module {
 public:
  Visitor(const sc_core::sc_module_name& name, std::function<void(Visitor&)> script)
      : sc_module(name), script_(std::move(script)) {
    SC_THREAD(run);
  }

  /// A payload whose data is `value`.
  Payload& payload(tlm::tlm_command command, Address address, std::size_t length) {
    prepare(payload_, command, address, {reinterpret_cast<std::uint8_t*>(&value), length});
    return payload_;
  }
  /// The response to a blocking call, which has taken its time by then.
  std::string blocking(Payload& request, sc_core::sc_time delay = {}) {
    socket->b_transport(request, delay);
    wait(delay);
    return request.get_response_string();
  }
  bool ignores_a_phase() {
    tlm::tlm_phase phase = ignorable_hint;
    sc_core::sc_time delay;
    return socket->nb_transport_fw(payload_, phase, delay) == tlm::TLM_ACCEPTED;
  }

  tlm_utils::simple_initiator_socket<Visitor> socket{"socket"};
  std::uint64_t value = 0;

 private:
  SC_HAS_PROCESS(Visitor);
  void run() {
    script_(*this);
    sc_core::sc_pause();
  }

  std::function<void(Visitor&)> script_;
  Payload payload_;
};

/// Never finishes, so the registers stay busy once they are started.
struct IdleSequencer : Unit {
  IdleSequencer(const sc_core::sc_module_name& name, const Clock& clock) : Unit(name, clock) {}
  Activity tick() override { return Activity::idle; }
};

/// What `script` finds at registers that have one counter.
Json visit_registers(const std::function<Json(Visitor&)>& script) {
  return isolated([&] {
    Clock clock("clock", 200);
    Control control("control", clock);
    IdleSequencer sequencer("sequencer", clock);
    control.starts(sequencer);
    control.add_counter([] { return std::uint64_t{0x8877665544332211}; });
    sc_core::sc_signal<bool> interrupt;
    control.interrupt.bind(interrupt);
    Json seen;
    Visitor visitor("visitor", [&](Visitor& self) { seen = script(self); });
    visitor.socket.bind(control.socket);
    run_kernel();
    return seen;
  });
}

}  // namespace

TEST_CASE("DDR3 takes blocking calls, with its own timing, and ignores an ignorable phase") {
  const Json seen = isolated([] {
    Ddr3Memory memory("ddr3", {});
    Json found;
    Visitor visitor("visitor", [&](Visitor& self) {
      self.value = 0x1234;
      found["write"] = self.blocking(self.payload(tlm::TLM_WRITE_COMMAND, 64, 8));
      found["written_ps"] = sc_core::sc_time_stamp().value();
      self.value = 0;
      self.blocking(self.payload(tlm::TLM_READ_COMMAND, 64, 8), {100, sc_core::SC_NS});
      found["read"] = self.value;
      found["read_ps"] = sc_core::sc_time_stamp().value();
      found["beyond"] = self.blocking(self.payload(tlm::TLM_READ_COMMAND, Address{1} << 40U, 8));
      found["ignores"] = self.ignores_a_phase();
      tlm::tlm_dmi dmi;
      found["dmi"] =
          self.socket->get_direct_mem_ptr(self.payload(tlm::TLM_READ_COMMAND, 0, 8), dmi);
    });
    visitor.socket.bind(memory.socket);
    run_kernel();
    found["unanswered"] = memory.unanswered();
    return found;
  });
  constexpr int written_ps = (1 + 11 + 8 + 4) * 1250;  // tRCD, CWL and the burst
  CHECK(seen == Json{{"write", "TLM_OK_RESPONSE"},
                     {"written_ps", written_ps},
                     {"read", 0x1234},
                     {"read_ps", written_ps + 100'000 + (1 + 11 + 4) * 1250},  // a row hit
                     {"beyond", "TLM_ADDRESS_ERROR_RESPONSE"},
                     {"ignores", true},
                     {"dmi", false},
                     {"unanswered", 0}});
}

TEST_CASE("the registers refuse what they lack with the base protocol's responses") {
  const Json seen = visit_registers([](Visitor& self) {
    Json found;
    std::uint8_t enable = TLM_BYTE_ENABLED;
    Payload& masked = self.payload(tlm::TLM_READ_COMMAND, 0, 8);
    masked.set_byte_enable_ptr(&enable);
    masked.set_byte_enable_length(1);
    found.push_back(self.blocking(masked));
    for (const unsigned width : {4, 16, 0}) {
      Payload& streamed = self.payload(tlm::TLM_READ_COMMAND, 0, 8);
      streamed.set_streaming_width(width);
      found.push_back(self.blocking(streamed));
    }
    found.push_back(self.ignores_a_phase());
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    sc_core::sc_time delay;
    Payload& read = self.payload(tlm::TLM_READ_COMMAND, Control::first_counter, 8);
    found.push_back(self.socket->nb_transport_fw(read, phase, delay) == tlm::TLM_COMPLETED);
    found.push_back(self.value);
    return found;
  });
  CHECK(seen == Json{"TLM_BYTE_ENABLE_ERROR_RESPONSE", "TLM_BURST_ERROR_RESPONSE",
                     "TLM_OK_RESPONSE", "TLM_OK_RESPONSE", true, true, 0x8877665544332211});
}

TEST_CASE("a 32-bit processor can write both halves of the start register") {
  const Json seen = visit_registers([](Visitor& self) {
    Json found;
    for (const auto& [offset, value] : {std::pair(0, 1), {4, 0}, {0, 1}}) {
      self.value = value;
      found.push_back(
          self.blocking(self.payload(tlm::TLM_WRITE_COMMAND, Control::start_register + offset, 4)));
    }
    return found;
  });
  CHECK(seen == Json{"TLM_OK_RESPONSE", "TLM_OK_RESPONSE", "TLM_COMMAND_ERROR_RESPONSE"});
}

TEST_CASE("debug transport reads any bytes of the registers, and starts nothing") {
  const Json seen = visit_registers([](Visitor& self) {
    Json found;
    const auto debug = [&](tlm::tlm_command command, Address address, std::uint64_t value) {
      self.value = value;
      const unsigned moved = self.socket->transport_dbg(self.payload(command, address, 8));
      found.push_back({moved, self.value});
    };
    debug(tlm::TLM_WRITE_COMMAND, Control::program_register, 0x5000);
    debug(tlm::TLM_READ_COMMAND, Control::program_register, 0);
    debug(tlm::TLM_WRITE_COMMAND, Control::start_register, 1);
    debug(tlm::TLM_READ_COMMAND, Control::status_register, 9);
    debug(tlm::TLM_READ_COMMAND, Control::first_counter + 5, 0);
    debug(tlm::TLM_READ_COMMAND, Control::first_counter + 8, 0);
    return found;
  });
  CHECK(seen == Json{{8, 0x5000}, {8, 0x5000}, {0, 1}, {8, 0}, {3, 0x887766}, {0, 0}});
}

TEST_CASE("a time resolution that would bend a clock is an error") {
  const auto at_resolution = [](sc_core::sc_time_unit unit, const std::function<void()>& build) {
    return run_isolated([&] {
             sc_core::sc_set_time_resolution(1, unit);
             build();
             return std::string("built");
           })
        .text;
  };
  const auto ddr3 = [] { const Ddr3Memory memory("ddr3", {}); };
  CHECK(at_resolution(sc_core::SC_NS, ddr3) ==
        "DDR3's clock period is 1.25 ns, which a time resolution of 1 ns makes 1 ns; call "
        "sc_set_time_resolution(1, SC_PS)");
  CHECK(at_resolution(sc_core::SC_FS, ddr3) == "built");
  CHECK(contains(at_resolution(sc_core::SC_NS, [] { const Clock clock("clock", 800); }),
                 "the accelerator's clock period is 1.25 ns"));
  CHECK(at_resolution(sc_core::SC_NS, [] { const Clock clock("clock", 200); }) == "built");
}

}  // namespace esesim::test
