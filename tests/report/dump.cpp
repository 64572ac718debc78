#include "report/dump.hpp"

#include <algorithm>
#include <cstring>

#include "common/types.hpp"
#include "support/text.hpp"

namespace esesim::test {

class Dump::Words {
 public:
  explicit Words(const std::string& text) : rest_(text.c_str()) {}

  /// Returns an empty word at the end of the text.
  std::string_view next() {
    const char* start = rest_ + std::strspn(rest_, " \n");
    rest_ = start + std::strcspn(start, " \n");
    return {start, rest_};
  }

  std::vector<std::string> up_to_end() {
    std::vector<std::string> words;
    for (std::string_view word = next(); word != "$end"; word = next()) {
      require(!word.empty(), "a section has no $end");
      words.emplace_back(word);
    }
    return words;
  }

 private:
  const char* rest_;
};

std::map<std::string, Dump::Signal*, std::less<>> Dump::read_header(Words& words) {
  std::map<std::string, Signal*, std::less<>> by_code;
  std::vector<std::string> scopes;
  for (std::string_view keyword; keyword != "$enddefinitions";) {
    keyword = words.next();
    require(keyword.starts_with('$'), "the header has text outside a section");
    const std::vector<std::string> fields = words.up_to_end();
    if (keyword == "$scope") {
      scopes.push_back(fields.at(1));
    } else if (keyword == "$upscope") {
      scopes.pop_back();
    } else if (keyword == "$var") {
      const std::string path = join(scopes, ".") + "." + fields.at(3);
      Signal& signal = signals[path.substr(scopes.at(0) == "accelerator" ? path.find('.') + 1 : 0)];
      require(signal.bits == 0 && by_code.emplace(fields[2], &signal).second, "declared twice");
      signal.bits = std::stoul(fields[1]);
    }
  }
  require(scopes.empty(), "a scope is left open");
  return by_code;
}

Dump::Dump(const std::string& text) {
  Words words(text);
  const auto by_code = read_header(words);
  bool timed = false;
  for (std::string_view word = words.next(); !word.empty(); word = words.next()) {
    if (word[0] == '#') {
      const std::uint64_t time = std::strtoull(&word[1], nullptr, 10);
      require(time > end_time || !timed, "time does not move on");
      end_time = time;
      timed = true;
    } else if (word != "$dumpvars" && word != "$end") {
      const bool is_vector = word[0] == 'b';
      const auto found = by_code.find(is_vector ? words.next() : word.substr(1));
      require(found != by_code.end(), "a change names no variable");
      Signal& signal = *found->second;
      require(!is_vector || word.size() - 1 <= signal.bits, "a value is too wide");
      require(signal.changes.empty() || signal.changes.back().time < end_time, "a glitch");
      signal.changes.push_back(
          {end_time, is_vector ? std::strtoull(&word[1], nullptr, 2) : word[0] - '0'});
    }
  }
  for (const Change& change : signals.at("clock").changes) {
    if (change.value == 1) {
      edges.push_back(change.time);
    }
  }
}

Dump::Values Dump::cycles(const std::string& path) const {
  const std::vector<Change>& changes = signals.at(path).changes;
  Values values;
  values.reserve(edges.size());
  std::size_t current = 0;
  for (const std::uint64_t edge : edges) {
    while (current + 1 < changes.size() && changes[current + 1].time <= edge) {
      ++current;
    }
    values.push_back(static_cast<std::int64_t>(changes.at(current).value));
  }
  return values;
}

Dump::Values Dump::signed_cycles(const std::string& path) const {
  const std::int64_t sign = std::int64_t{1} << (signals.at(path).bits - 1);
  Values values = cycles(path);
  for (std::int64_t& value : values) {
    value = (value ^ sign) - sign;
  }
  return values;
}

std::uint64_t Dump::at(const std::string& path, std::uint64_t time) const {
  return std::prev(std::ranges::upper_bound(signals.at(path).changes, time, {}, &Change::time))
      ->value;
}

}  // namespace esesim::test
