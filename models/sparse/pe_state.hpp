#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace esesim::sparse {

/// What a PE does in a cycle. The statistic "pe_cycles.<name>" counts the cycles in each state.
enum PeState : std::uint8_t { idle, mac, filler, empty_column, wait_weights, wait_activation };
inline constexpr std::size_t pe_states = 6;
inline constexpr std::array<std::string_view, pe_states> pe_state_names = {
    "idle", "mac", "filler", "empty_column", "wait_weights", "wait_activation"};

}  // namespace esesim::sparse
