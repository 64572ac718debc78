#include "support/yaml.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "support/error.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

class YamlCopier {
 public:
  explicit YamlCopier(std::string_view name) : name_(name) {}

  Yaml copy(const YAML::Node& node, const YAML::Mark& mark, std::size_t depth) {
    Yaml value;
    value.where = fmt::format("{}:{}", name_, std::max(mark.line, 0) + 1);
    if (depth > 16 || ++values_ > 100'000 ||
        (node.IsScalar() && (bytes_ += node.Scalar().size()) > 4 << 20)) {
      value.fail("too large: the limits are 16 levels and 100,000 values, with aliases expanded");
    }
    if (node.IsScalar()) {
      value.kind = Yaml::Kind::scalar;
      value.scalar = node.Scalar();
    } else if (node.IsSequence()) {
      value.kind = Yaml::Kind::list;
      for (const YAML::Node& item : node) {
        value.children.push_back(copy(item, item.Mark(), depth + 1));
      }
    } else if (node.IsMap()) {
      value.kind = Yaml::Kind::map;
      std::set<std::string> seen;
      for (const auto& entry : node) {
        Yaml& child =
            value.children.emplace_back(copy(entry.second, entry.first.Mark(), depth + 1));
        child.key = copy(entry.first, entry.first.Mark(), depth + 1).text();
        if (!seen.insert(child.key).second) {
          child.fail(fmt::format("'{}' is given twice", child.key));
        }
      }
    }
    return value;
  }

 private:
  std::string_view name_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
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

Yaml parse_yaml(const std::string& text, std::string_view name) {
  try {
    std::vector<YAML::Node> documents;
    for (const YAML::Node& document : YAML::LoadAll(text)) {
      if (!document.IsNull()) {
        documents.push_back(document);
      }
    }
    if (documents.size() != 1) {
      refuse("{}: the file {}", name,
             documents.empty() ? "is empty" : "holds more than one YAML document");
    }
    return YamlCopier(name).copy(documents[0], documents[0].Mark(), 0);
  } catch (const YAML::Exception& error) {
    refuse("{}:{}: not valid YAML: {}", name, error.mark.line + 1, error.msg);
  }
}

Yaml read_yaml(const Path& path) { return parse_yaml(read_file(path, 1U << 20U), path.string()); }

std::string yaml_scalar(const std::string& text) {
  YAML::Emitter emitter;
  emitter << text;
  return emitter.c_str();
}

}  // namespace esesim
