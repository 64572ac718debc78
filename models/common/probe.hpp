#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace esesim {

/// A value that a waveform or a test can watch. Read it after a cycle's update phase: registers
/// then hold what that cycle left in them, and strobes tell what happened in it.
struct Probe {
  /// What a signal means to the code that draws any engine's run.
  enum class Role : std::uint8_t {
    detail,
    main,         ///< A waveform's layout shows it on the first screen, as it does every state.
    busy_cycles,  ///< It counts the cycles in which its unit worked. A timeline draws its rate.
    layer,        ///< It is a state that names the layer at work.
  };

  std::string name;  ///< below its module; dots open further scopes
  unsigned bits = 1;
  std::function<std::int64_t()> read;
  bool is_signed = false;
  std::vector<std::string> labels = {};  ///< a name for each value, if it is a state
  Role role = Role::detail;

  [[nodiscard]] Probe as(Role new_role) && {
    role = new_role;
    return std::move(*this);
  }
};

using Probes = std::vector<Probe>;

/// A module with probes. They are built only on request, so an untraced run pays nothing.
class Probed {
 public:
  virtual ~Probed() = default;
  [[nodiscard]] virtual Probes probes() const { return {}; }
};

inline Probe unsigned_probe(std::string name, unsigned bits, std::function<std::int64_t()> read) {
  return {std::move(name), bits, std::move(read)};
}

inline Probe signed_probe(std::string name, unsigned bits, std::function<std::int64_t()> read) {
  return {std::move(name), bits, std::move(read), true};
}

inline Probe state_probe(std::string name, std::vector<std::string> labels,
                         std::function<std::int64_t()> read) {
  unsigned bits = 2;
  while ((std::size_t{1} << bits) < labels.size()) {
    ++bits;
  }
  return {std::move(name), bits, std::move(read), false, std::move(labels)};
}

}  // namespace esesim
