#pragma once

#include <string>
#include <vector>

#include "support/json_fwd.hpp"

namespace esesim {

/// One file that needs no other: the style, Chart.js, `data`, and the named scripts of report/web,
/// which draw the page, followed by an engine's script, named by its whole path. Users' text is
/// only ever in `data`, and the scripts set it as text.
std::string html_page(const Json& data, const std::vector<std::string>& scripts,
                      std::string_view engine_script = {});

}  // namespace esesim
