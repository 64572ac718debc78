#pragma once

#include <span>
#include <tlm>

#include "common/types.hpp"

namespace esesim {

using Payload = tlm::tlm_generic_payload;
/// A time in the units of the SystemC kernel, as `sc_time::value()` gives it.
using Ticks = std::uint64_t;

/// Fills in every attribute that the base protocol asks of an initiator.
inline void prepare(Payload& payload, tlm::tlm_command command, Address address,
                    std::span<std::uint8_t> bytes) {
  payload.set_command(command);
  payload.set_address(address);
  payload.set_data_ptr(bytes.data());
  payload.set_data_length(static_cast<unsigned>(bytes.size()));
  payload.set_streaming_width(static_cast<unsigned>(bytes.size()));
  payload.set_byte_enable_ptr(nullptr);
  payload.set_dmi_allowed(false);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

/// Says whether a payload has data and asks for neither byte enables nor streaming, which our
/// targets do not support. If not, it sets the error response that the base protocol prescribes.
inline bool check_plain_access(Payload& payload) {
  const unsigned length = payload.get_data_length();
  const unsigned width = payload.get_streaming_width();  // 0 if the initiator never set it
  if (payload.get_byte_enable_ptr() != nullptr) {
    payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    return false;
  }
  if (length == 0 || (width != 0 && width < length)) {
    payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    return false;
  }
  return true;
}

}  // namespace esesim
