#include "run/output_check.hpp"

#include "support/files.hpp"
#include "support/json.hpp"

namespace esesim {

void OutputError::add(double their_largest, double their_sum, std::size_t their_count) {
  largest = std::max(largest, their_largest);
  sum += their_sum;
  count += their_count;
}

void Check::add_output(std::span<const std::byte> bytes, int fraction_bits) {
  const std::string chain = output_hash + hash_bytes(bytes) + std::to_string(fraction_bits);
  output_hash = hash_bytes(std::as_bytes(std::span(chain)));
}

Json check_json(const std::optional<Check>& check) {
  const Check found = check.value_or(Check());
  const auto mean = [](const OutputError& error) {
    return error.sum / static_cast<double>(std::max<std::size_t>(error.count, 1));
  };
  Json json = {{"bit_exact", found.bit_exact},
               {"max_error", found.error.largest},
               {"mean_error", mean(found.error)},
               {"max_error_unpruned", found.unpruned_error.largest},
               {"mean_error_unpruned", mean(found.unpruned_error)},
               {"saturations", found.saturations},
               {"output_hash", found.output_hash}};
  if (!check) {
    std::fill(json.begin(), json.end(), nullptr);
  }
  return json;
}

}  // namespace esesim
