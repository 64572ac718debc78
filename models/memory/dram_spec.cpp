#include "memory/dram_spec.hpp"

#include <algorithm>

#include "common/types.hpp"

namespace esesim {

std::uint64_t DramSpec::count(Field field) const {
  unsigned width = 0;
  for (const AddressBits& bits : address_map) {
    width += bits.field == field ? bits.width : 0;
  }
  return std::uint64_t{1} << width;
}

unsigned DramSpec::banks() const {
  return static_cast<unsigned>(count(Field::group) * count(Field::bank));
}

unsigned DramSpec::gap(DramOp earlier, DramOp later, Scope scope) const {
  unsigned longest = 1;
  for (const Rule& rule : rules) {
    if (rule.earlier == earlier && rule.later == later && rule.scope >= scope) {
      longest = std::max(longest, rule.gap);
    }
  }
  return longest;
}

double DramSpec::access_ns() const {
  return (gap(DramOp::activate, DramOp::read) + read_latency) * tck_ps / 1e3;
}

AddressDecoder::AddressDecoder(const DramSpec& spec)
    : low_column_mask_((std::uint64_t{1} << spec.address_map.at(0).width) - 1) {
  using Field = DramSpec::Field;
  unsigned shift = 0;
  for (const auto [field, width] : spec.address_map) {
    if (field != Field::column) {
      Bits& bits = field == Field::group ? group_ : field == Field::row ? row_ : bank_;
      bits = {shift, (1U << width) - 1};
    }
    shift += width;
  }
}

const DramStandard& dram_standard(std::string_view model) {
  const auto found = std::ranges::find(dram_standards(), model, &DramStandard::model);
  require(found != dram_standards().end(), "there is no such DRAM standard");
  return *found;
}

DramSpec dram_spec(const DramParams& params) {
  const DramStandard& standard = dram_standard(params.model);
  const auto grade = std::ranges::find(standard.grades, params.grade);
  require(grade != standard.grades.end(), "the DRAM standard has no such grade");
  DramSpec spec = standard.describe(params, grade - standard.grades.begin());
  spec.standard = standard.name;
  spec.grade = *grade;
  return spec;
}

}  // namespace esesim
