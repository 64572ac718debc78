#pragma once

#include <vector>

namespace esesim {

/// Which points no other beats, where less is better: one beats another if it is no greater in
/// every measure and less in one. Points with different numbers of measures are not compared.
std::vector<bool> pareto_front(const std::vector<std::vector<double>>& points);

}  // namespace esesim
