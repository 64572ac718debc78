#include "engines/sparse/export/export.hpp"

#include <fmt/core.h>

namespace esesim {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

}  // namespace

void HexFile::add(std::int64_t number) {
  const std::uint64_t field =
      static_cast<std::uint64_t>(number) & ((std::uint64_t{1} << bits_) - 1);
  for (unsigned digit = (bits_ + 3) / 4; digit-- > 0;) {
    text_ += hex_digits[(field >> (4 * digit)) % 16];
  }
  end_line();
}

void HexFile::add_words(std::uint64_t address, std::span<const std::uint8_t> bytes) {
  const std::size_t word_bytes = bits_ / 8;
  if (!bytes.empty()) {
    text_ += fmt::format("@{:x}\n", address / word_bytes);
  }
  for (std::size_t first = 0; first < bytes.size(); first += word_bytes) {
    text_.append(2 * word_bytes, '0');
    auto digit = text_.rbegin();
    for (const std::uint8_t byte :
         bytes.subspan(first, std::min(word_bytes, bytes.size() - first))) {
      *digit++ = hex_digits[byte % 16];
      *digit++ = hex_digits[byte / 16];
    }
    end_line();
  }
}

void HexFile::end_line() {
  text_ += '\n';
  if (text_.size() >= 1U << 16U) {
    file_.write(text_);
    text_.clear();
  }
}

void HexFile::commit() {
  file_.write(text_);
  file_.commit();
}

}  // namespace esesim
