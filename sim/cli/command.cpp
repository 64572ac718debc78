#include "cli/command.hpp"

#include <boost/program_options.hpp>
#include <sstream>

#include "support/error.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace esesim {
namespace {

namespace po = boost::program_options;

std::string long_name(const Option& option) { return option.name.substr(0, option.name.find(',')); }

po::options_description describe(const Command& command) {
  po::options_description description("Options", 100);
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(),
                                po::value<std::string>()->value_name(option.value),
                                option.help.c_str());
    }
  }
  description.add_options()("help,h", "show this help");
  return description;
}

std::vector<po::option> split_words(const Command& command, const std::vector<std::string>& words) {
  try {
    const po::options_description description = describe(command);
    const int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> names = {"--help"};
    for (const Option& option : command.options) {
      names.push_back("--" + long_name(option));
    }
    refuse("{}; did you mean '{}'?", error.what(),
           nearest(split(error.get_option_name(), '=')[0], names));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

}  // namespace

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? options.at(name) : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(options.at(name).at(0)) : std::nullopt;
}

std::string Arguments::required(const std::string& name) const {
  if (!has(name)) {
    refuse("--{} is needed", name);
  }
  return options.at(name).at(0);
}

std::optional<std::size_t> Arguments::count(const std::string& name, std::size_t low,
                                            std::size_t high) const {
  if (!has(name)) {
    return std::nullopt;
  }
  return parse_integer("--" + name, required(name), static_cast<std::int64_t>(low),
                       static_cast<std::int64_t>(high));
}

Arguments parse_arguments(const Command& command, const std::vector<std::string>& words) {
  Arguments arguments;
  for (const po::option& given : split_words(command, words)) {
    auto& values =
        given.string_key.empty() ? arguments.operands : arguments.options[given.string_key];
    values.push_back(given.value.empty() ? "" : given.value[0]);
  }
  for (const Option& option : command.options) {
    const std::vector<std::string> values = arguments.all(long_name(option));
    if (values.size() > 1 && !option.repeats) {
      refuse("--{} is given more than once", long_name(option));
    }
    if (!values.empty() && values[0].starts_with("--") && option.value != "OPTIONS") {
      refuse("--{} needs a {}, but '{}' follows it", long_name(option), option.value, values[0]);
    }
  }
  const std::size_t expected = command.operands.empty() ? 0 : 1;
  if (arguments.operands.size() > expected && !command.operands.ends_with("...")) {
    refuse("unexpected argument '{}'; see esesim {} --help", arguments.operands[expected],
           command.name);
  }
  if (arguments.operands.size() < expected && !command.operands.starts_with('[') &&
      !arguments.has("help")) {
    refuse("esesim {} needs {}", command.name, command.operands);
  }
  return arguments;
}

std::string help_text(const Command& command) {
  std::ostringstream text;
  text << fmt::format("Usage: esesim {} [OPTION]...\n\n{}.\n\n",
                      trimmed(command.name + " " + command.operands), command.summary)
       << describe(command);
  return text.str();
}

void print(std::string_view text) { write_file("-", text); }

ExitStatus complain(const std::string& message, ExitStatus status) {
  // A fault's message may have several lines, which give the state of each unit.
  const std::string text =
      status == ExitStatus::bad_input ? printable(message) : "simulation fault: " + message;
  std::fprintf(stderr, "esesim: %s\n", text.c_str());
  return status;
}

}  // namespace esesim
