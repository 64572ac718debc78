#include "workload/layout.hpp"

#include <numeric>

#include "support/error.hpp"
#include "support/text.hpp"
#include "support/transformed.hpp"

namespace esesim {
namespace {

std::string extents_text(const std::vector<Integer>& extents) {
  std::vector<std::string> texts;
  for (const Integer& extent : extents) {
    std::vector<std::string> factors;
    if (extent.value != 1 || !extent.free()) {
      factors.push_back(std::to_string(extent.value));
    }
    for (const Role role : {stream_role, step_role}) {
      factors.insert(factors.end(), static_cast<std::size_t>(extent.powers.at(role)),
                     role_name(role));
    }
    texts.push_back(join(factors, " x "));
  }
  return "[" + join(texts, ", ") + "]";
}

}  // namespace

std::string role_name(Role role) { return role == stream_role ? "batch" : "time"; }

Integer operator*(const Integer& a, const Integer& b) {
  Integer product{0, {a.powers[0] + b.powers[0], a.powers[1] + b.powers[1]}};
  if (__builtin_mul_overflow(a.value, b.value, &product.value) ||
      std::ranges::max(product.powers) > 2) {
    refuse("a product of whole numbers is too large");
  }
  return product.value == 0 ? Integer() : product;
}

Integer operator/(const Integer& a, const Integer& b) {
  if (b.value == 0 || a.value == INT64_MIN) {
    refuse("{} cannot be divided by {}", a.value, b.value);
  }
  const Integer quotient{a.value / b.value, {a.powers[0] - b.powers[0], a.powers[1] - b.powers[1]}};
  if (std::ranges::min(quotient.powers) < 0 || (quotient.free() && a.value % b.value != 0)) {
    refuse("it divides the length of a free batch or time axis");
  }
  return quotient;
}

Integer product_of(std::span<const Integer> factors) {
  return std::accumulate(factors.begin(), factors.end(), Integer{1}, std::multiplies());
}

std::size_t Layout::size_from(std::size_t first) const {
  return element_count({shape.begin() + static_cast<std::ptrdiff_t>(first), shape.end()});
}

std::vector<std::size_t> Layout::strides() const {
  std::vector<std::size_t> all(rank());
  std::exclusive_scan(shape.rbegin(), shape.rend(), all.rbegin(), std::size_t{1},
                      std::multiplies());
  return all;
}

std::size_t Layout::within(const Mark& mark) const { return mark.inner * size_from(mark.axis + 1); }

std::vector<Mark> Layout::marks_on(std::size_t axis) const {
  std::vector<Mark> found = marks;
  std::erase_if(found, [&](const Mark& mark) { return mark.axis != axis; });
  return found;
}

bool Layout::counts_only(std::size_t axis, Role role) const {
  return shape[axis] == 1 && marks_on(axis) == std::vector<Mark>{{role, axis}};
}

std::vector<Integer> Layout::extents(const Counts& counts) const {
  auto all =
      transformed(shape, [](std::size_t size) { return Integer{static_cast<std::int64_t>(size)}; });
  for (const Mark& mark : marks) {
    Integer count{static_cast<std::int64_t>(counts.at(mark.role).value_or(1))};
    count.powers.at(mark.role) = counts.at(mark.role) ? 0 : 1;
    all[mark.axis] = all[mark.axis] * count;
  }
  return all;
}

Shape Layout::whole_shape(const Counts& counts) const {
  Shape whole = shape;
  for (const Mark& mark : marks) {
    whole[mark.axis] *= counts.at(mark.role).value_or(1);
  }
  return whole;
}

std::string Layout::text(const Counts& counts) const { return extents_text(extents(counts)); }

void Layout::insert_axis(std::size_t axis, std::optional<Role> role) {
  shape.insert(shape.begin() + static_cast<std::ptrdiff_t>(axis), 1);
  for (Mark& mark : marks) {
    mark.axis += mark.axis >= axis ? 1 : 0;
  }
  if (role) {
    marks.insert(marks.begin(), {*role, axis});
  }
}

Layout reshaped(const Layout& layout, const std::vector<Integer>& extents, const Counts& counts) {
  const auto insist = [&](bool holds) {
    if (!holds) {
      refuse("{} cannot become {}{}", layout.text(counts), extents_text(extents),
             layout.marks.empty() ? "" : " with its batch and time axes kept whole");
    }
  };
  Layout result{Shape(extents.size(), 1)};
  auto mark = layout.marks.rbegin();
  std::size_t placed = 1;
  // From the innermost axis outwards, each extent takes the elements and marks that come next.
  for (std::size_t axis = extents.size(); axis-- > 0;) {
    insist(extents[axis].value >= 0 && extents[axis].value <= std::int64_t{1} << 48);
    Integer left = extents[axis];
    auto rest = static_cast<std::size_t>(left.value);
    for (; mark != layout.marks.rend(); ++mark) {
      insist(placed > 0 && layout.within(*mark) >= placed && layout.within(*mark) % placed == 0);
      const std::size_t before = layout.within(*mark) / placed;
      const std::optional<std::size_t> count = counts.at(mark->role);
      if (count ? rest <= before && !left.free() : left.powers.at(mark->role) == 0) {
        break;
      }
      insist(rest % (before * count.value_or(1)) == 0);
      rest /= before * count.value_or(1);
      left.powers.at(mark->role) -= count ? 0 : 1;
      placed *= before;
      result.shape[axis] *= before;
      result.marks.insert(result.marks.begin(), {mark->role, axis, result.shape[axis]});
    }
    insist(!left.free());
    placed = element_count({placed, rest});
    result.shape[axis] *= rest;
  }
  insist(mark == layout.marks.rend() && placed == layout.size());
  check_layout(result);
  return result;
}

Layout layout_of(const std::vector<Integer>& extents) {
  Layout layout;
  for (const Integer& extent : extents) {
    if (extent.value < 0) {
      refuse("{} is not a shape", extents_text(extents));
    }
    const auto size = static_cast<std::size_t>(extent.value);
    for (const Role role : {stream_role, step_role}) {
      layout.marks.insert(layout.marks.end(), static_cast<std::size_t>(extent.powers.at(role)),
                          {role, layout.rank(), size});
    }
    layout.shape.push_back(size);
  }
  check_layout(layout);
  return layout;
}

void check_layout(const Layout& layout) {
  if (layout.rank() > max_axes) {
    refuse("a tensor is past the limit of {} axes", max_axes);
  }
  // An empty axis must not hide absurd ones.
  Shape filled = layout.shape;
  std::ranges::replace(filled, std::size_t{0}, std::size_t{1});
  element_count(filled);
  for (const Role role : {stream_role, step_role}) {
    if (std::ranges::count(layout.marks, role, &Mark::role) > 1) {
      refuse("its result would have the {} axis twice", role_name(role));
    }
  }
}

}  // namespace esesim
