#include "run/output_check.hpp"

#include <fmt/core.h>

#include "report/text_lines.hpp"
#include "support/files.hpp"
#include "support/json.hpp"

namespace esesim {
namespace {

Json ruin_warning(const Check& check) {
  if (check.keeps_answers()) {
    return {};
  }
  return fmt::format(
      "The result is ruined: its error against float is {}%, past the {}% that keeps a model's "
      "answers. {}",
      figure_text(check.unpruned_error.percent()), most_error_percent, check.worst_loss);
}

}  // namespace

void Check::add_output(std::span<const std::byte> bytes, int fraction_bits) {
  const std::string chain = output_hash + hash_bytes(bytes) + std::to_string(fraction_bits);
  output_hash = hash_bytes(std::as_bytes(std::span(chain)));
}

Json check_json(const std::optional<Check>& check) {
  const Check found = check.value_or(Check());
  Json json = {{"bit_exact", found.bit_exact},
               {"error_percent", found.unpruned_error.percent()},
               {"keeps_answers", found.keeps_answers()},
               {"warning", ruin_warning(found)},
               {"max_error", found.error.largest},
               {"mean_error", found.error.mean()},
               {"max_error_unpruned", found.unpruned_error.largest},
               {"mean_error_unpruned", found.unpruned_error.mean()},
               {"saturations", found.saturations},
               {"output_hash", found.output_hash}};
  if (!check) {
    std::fill(json.begin(), json.end(), nullptr);
  }
  return json;
}

}  // namespace esesim
