#include "support/yaml.hpp"

#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <sstream>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

/// Builds values from the parser's events, and so meets each limit before it has cost anything.
class YamlBuilder : public YAML::EventHandler {
 public:
  explicit YamlBuilder(std::string_view name) : name_(name) {}

  std::vector<Yaml> documents;

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open(mark, Yaml::Kind::null, anchor);
    close();
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& text) override {
    open(mark, Yaml::Kind::scalar, anchor).scalar = text;
    size_ += text.size() / 64;
    close();
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    Yaml& value = open(mark, Yaml::Kind::null, YAML::NullAnchor);
    if (!anchored_.contains(anchor)) {
      value.fail("an alias stands within what it names");
    }
    grow(anchored_[anchor].second);
    value = anchored_[anchor].first;
    close();
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, Yaml::Kind::list, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, Yaml::Kind::map, anchor);
  }
  void OnMapEnd() override { close(); }

 private:
  struct Unfinished {
    Yaml value;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::size_t size_before = 0;
    std::optional<Yaml> key = {};  ///< in a map, the key whose value comes next
    std::set<std::string> keys = {};
  };

  Yaml& open(const YAML::Mark& mark, Yaml::Kind kind, YAML::anchor_t anchor) {
    stack_.push_back(
        {{kind, {}, fmt::format("{}:{}", name_, mark.line + 1), {}, {}}, anchor, size_});
    grow(1);
    return stack_.back().value;
  }

  void grow(std::size_t values) {
    size_ += values;
    if (stack_.size() > 16 || size_ > 100'000) {
      stack_.back().value.fail(
          "too large: the limits are 16 levels and 100,000 values, with aliases expanded");
    }
  }

  void close() {
    if (const Unfinished& top = stack_.back(); top.anchor != YAML::NullAnchor) {
      anchored_[top.anchor] = {top.value, size_ - top.size_before};
    }
    Yaml value = std::move(stack_.back().value);
    stack_.pop_back();
    if (stack_.empty()) {
      documents.push_back(std::move(value));
      return;
    }
    Unfinished& parent = stack_.back();
    if (parent.value.kind == Yaml::Kind::map && !parent.key) {
      parent.key = std::move(value);
      return;
    }
    if (parent.key) {
      value.key = parent.key->text();
      value.where = parent.key->where;
      parent.key.reset();
      if (!parent.keys.insert(value.key).second) {
        value.fail(fmt::format("'{}' is given twice", value.key));
      }
    }
    parent.value.children.push_back(std::move(value));
  }

  std::string_view name_;
  std::vector<Unfinished> stack_;
  std::map<YAML::anchor_t, std::pair<Yaml, std::size_t>> anchored_;  ///< with their sizes
  std::size_t size_ = 0;
};

std::string label(const Yaml& value) { return value.key.empty() ? "this" : value.key; }

}  // namespace

void Yaml::expect_keys(const std::vector<std::string>& known) const {
  std::set<std::string> seen;
  for (const Yaml& child : map()) {
    const std::string name = lower_case(child.key);
    if (std::ranges::find(known, name) == known.end()) {
      child.fail(
          fmt::format("unknown key '{}'; did you mean '{}'?", child.key, nearest(name, known)));
    }
    if (!seen.insert(name).second) {
      child.fail(fmt::format("'{}' is given twice", name));
    }
  }
}

const Yaml* Yaml::find(std::string_view name) const {
  for (const Yaml& child : map()) {
    if (lower_case(child.key) == name && child.kind != Kind::null) {
      return &child;
    }
  }
  return nullptr;
}

const Yaml& Yaml::at(std::string_view name) const {
  const Yaml* child = find(name);
  if (child == nullptr) {
    fail(fmt::format("'{}' is missing", name));
  }
  return *child;
}

const std::vector<Yaml>& Yaml::list() const {
  if (kind != Kind::list) {
    fail(label(*this) + " must be a list");
  }
  return children;
}

const std::vector<Yaml>& Yaml::map() const {
  if (kind != Kind::map && kind != Kind::null) {
    fail(label(*this) + " must be lines of 'key: value'");
  }
  return children;
}

const std::string& Yaml::text() const {
  if (kind != Kind::scalar) {
    fail(label(*this) + " must be a single value");
  }
  return scalar;
}

std::int64_t Yaml::integer(std::int64_t low, std::int64_t high) const {
  return at_place(where,
                  [&, given = text()] { return parse_integer(label(*this), given, low, high); });
}

double Yaml::real(double low, double high) const {
  return at_place(where,
                  [&, given = text()] { return parse_real(label(*this), given, low, high); });
}

bool Yaml::flag() const {
  return at_place(where, [&, given = text()] { return parse_flag(label(*this), given); });
}

std::size_t Yaml::choice(const std::vector<std::string>& choices) const {
  return at_place(where,
                  [&, given = text()] { return parse_choice(label(*this), given, choices); });
}

void Yaml::fail(std::string_view cause) const { refuse("{}: {}", where, cause); }

Yaml parse_yaml(std::string text, std::string_view name) {
  if (text.find('\n') == std::string::npos) {
    std::ranges::replace(text, '\r', '\n');  // or a comment would swallow the lines after it
  }
  YamlBuilder builder(name);
  try {
    std::istringstream stream(text);
    // At a stray comma the parser gives empty documents for ever.
    for (YAML::Parser parser(stream); parser.HandleNextDocument(builder);) {
      if (builder.documents.size() > 8) {
        builder.documents.back().fail("not valid YAML: expected 'key: value'");
      }
    }
  } catch (const YAML::Exception& error) {
    const bool odd_blanks =
        text.find('\t') != std::string::npos || text.find("\xC2\xA0") != std::string::npos;
    refuse("{}:{}: not valid YAML: {}{}", name, error.mark.line + 1, error.msg,
           odd_blanks ? "; YAML takes plain spaces, not tabs or no-break spaces" : "");
  }
  std::erase_if(builder.documents,
                [](const Yaml& document) { return document.kind == Yaml::Kind::null; });
  if (builder.documents.size() != 1) {
    refuse("{}: the file {}", name,
           builder.documents.empty() ? "is empty" : "holds more than one YAML document");
  }
  return std::move(builder.documents[0]);
}

Yaml read_yaml(const Path& path) { return parse_yaml(read_file(path, 1U << 20U), path.string()); }

std::string yaml_scalar(const std::string& text) {
  YAML::Emitter emitter;
  emitter << text;
  return emitter.c_str();
}

}  // namespace esesim
