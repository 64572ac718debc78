#include "workload/topology/topology_columns.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "support/text.hpp"

namespace esesim {
namespace {

using TextPair = std::pair<std::string_view, std::string_view>;

/// One spelling for many: "IFMAP Height (px)" and "input_h" are both "inh".
std::string heading_key(std::string_view heading) {
  constexpr auto shortenings = std::to_array<TextPair>({{"numberof", ""},
                                                        {"number", ""},
                                                        {"num", ""},
                                                        {"ifmap", "in"},
                                                        {"ifm", "in"},
                                                        {"input", "in"},
                                                        {"ofmap", "out"},
                                                        {"ofm", "out"},
                                                        {"output", "out"},
                                                        {"height", "h"},
                                                        {"width", "w"},
                                                        {"channels", "c"},
                                                        {"channel", "c"},
                                                        {"strides", "stride"},
                                                        {"padding", "pad"},
                                                        {"dilations", "dilation"}});
  std::string key = lower_case(heading.substr(0, heading.find_first_of("([")));
  std::erase_if(key,
                [](unsigned char letter) { return letter < 128 && std::isalnum(letter) == 0; });
  for (const auto& [word, shortened] : shortenings) {
    if (const std::size_t at = key.find(word); at != std::string::npos) {
      key.replace(at, word.size(), shortened);
    }
  }
  return key;
}

}  // namespace

std::optional<std::string> column_for_heading(std::string_view heading) {
  // H, W, C, R and S are cuDNN's letters. What M, N and K mean depends on the other headings.
  constexpr auto keys_by_column = std::to_array<TextPair>({
      {"name", "name layer layers layername"},
      {"M", "m"},
      {"N", "n"},
      {"K", "k"},
      {"input height", "h inh ih hin"},
      {"input width", "w inw iw win"},
      {"input size", "insize"},
      {"filter height", "r filterh kernelh fh kh"},
      {"filter width", "s filterw kernelw fw kw"},
      {"filter size", "filtersize kernelsize kernel ksize"},
      {"number of channels", "c inc ic cin"},
      {"number of filters", "filter filters kernels"},
      {"output channels", "outc oc cout"},
      {"stride", "stride strideh hstride rowstride sh"},
      {"column stride", "stridew wstride columnstride colstride sw"},
      {"padding", "pad pads padh ph"},
      {"column padding", "padw pw"},
      {"dilation", "dilation dilationrate dilationh dh"},
      {"column dilation", "dilationw dw"},
      {"groups", "g group groups"},
      {"batch size", "batch batchsize"},
      {"sparsity", "sparsity sparsityratio weightsparsity"},
      {"density", "density weightdensity"},
      {"",
       "outh outw oh ow hout wout eh ew e2 outsize outshape mac macs ops flops params "
       "parameters weights cycles id index no description"},
  });
  const std::string key = heading_key(heading);
  for (const auto& [column, keys] : keys_by_column) {
    if (std::ranges::count(split(keys, ' '), key) > 0) {
      return std::string(column);
    }
  }
  const bool spare = heading.starts_with('#') || key.starts_with("note") ||
                     key.starts_with("comment") || key.starts_with("remark");
  return spare ? std::optional<std::string>("") : std::nullopt;
}

}  // namespace esesim
