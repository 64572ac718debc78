#include "engines/sparse/formats/weight_format.hpp"

namespace esesim {

const WeightFormat& weight_format(const sparse::Params& params) {
  constexpr std::array formats = {csc_format};  // in the order of `sparse::FormatKind`
  return formats.at(static_cast<std::size_t>(params.format_kind))();
}

}  // namespace esesim
