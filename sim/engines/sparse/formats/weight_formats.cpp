#include "engines/sparse/formats/weight_format.hpp"

namespace esesim {

// Each of these is defined in its format's folder.
const WeightFormat& csc_format();

const WeightFormat& weight_format(const sparse::Params& params) {
  constexpr std::array formats = {csc_format};  // in the order of `sparse::FormatKind`
  return formats.at(static_cast<std::size_t>(params.format_kind))();
}

}  // namespace esesim
