#include <algorithm>
#include <cctype>
#include <set>

#include "config/keys.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

namespace esesim::test {
namespace {

namespace fs = std::filesystem;

struct Block {
  std::string language;
  std::vector<std::string> lines;
  bool needs_more = false;  ///< a comment before it says that it needs the reader's own files
};

std::vector<Path> manual_pages() {
  std::vector<Path> pages = {source_folder() / "README.md"};
  for (const auto& entry : fs::recursive_directory_iterator(source_folder() / "docs")) {
    if (entry.path().extension() == ".md") {
      pages.push_back(entry.path());
    }
  }
  std::ranges::sort(pages);
  return pages;
}

std::vector<Block> blocks_of(const Path& page) {
  std::vector<Block> blocks;
  bool inside = false;
  bool needs_more = false;
  for (const std::string& line : split(read_file(page, UINT32_MAX), '\n')) {
    if (line.starts_with("```")) {
      if (!inside) {
        blocks.push_back({line.substr(3), {}, needs_more});
        needs_more = false;
      }
      inside = !inside;
    } else if (inside) {
      blocks.back().lines.push_back(line);
    } else if (!line.empty()) {
      needs_more = line.starts_with("<!-- needs:");
    }
  }
  return blocks;
}

/// A block that starts with a comment that is a file's name is that file.
std::string script_of(const Block& block) {
  const std::string first = block.lines.empty() ? "" : block.lines[0];
  const std::string name = first.starts_with("# ") ? first.substr(2) : "";
  if (block.language != "sh" && Path(name).has_extension() && !contains(name, " ")) {
    return "cat > " + name + " <<'END_OF_FILE'\n" + join(block.lines, "\n") + "\nEND_OF_FILE\n";
  }
  std::string script;
  bool continued = false;
  for (const std::string& line : block.lines) {
    const bool prompt = block.language == "console" && line.starts_with("$ ");
    if (block.language == "sh" || prompt || continued) {
      script += line.substr(prompt ? 2 : 0) + "\n";
      continued = line.ends_with('\\');
    }
  }
  return script;
}

/// The lines of output that a console block shows between its commands.
std::vector<std::string> shown_output(const Block& block) {
  std::vector<std::string> shown;
  for (const std::string& line : block.lines) {
    if (block.language == "console" && !line.starts_with("$ ")) {
      shown.push_back(line);
    }
  }
  return shown;
}

/// The anchors that GitHub gives a page's headings: "## 1. Run it" has "1-run-it".
std::set<std::string> anchors_of(const Path& page) {
  std::set<std::string> anchors;
  for (const std::string& line : split(read_file(page, UINT32_MAX), '\n')) {
    if (line.starts_with("##")) {
      std::string anchor = lower_case(line.substr(line.find(' ') + 1));
      std::ranges::replace(anchor, ' ', '-');
      std::erase_if(anchor, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; });
      anchors.insert(anchor);
    }
  }
  return anchors;
}

void check_link(const Path& page, const std::string& link) {
  INFO(page << ": " << link);
  const std::size_t hash = link.find('#');
  const Path target = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
  REQUIRE(fs::exists(target));
  if (hash != std::string::npos) {
    CHECK(anchors_of(target).contains(link.substr(hash + 1)));
  }
}

/// Runs every `shares`-th page in a folder of its own. It must print all the output that it shows.
void run_pages(std::size_t share, std::size_t shares) {
  const std::vector<Path> pages = manual_pages();
  for (std::size_t index = share; index < pages.size(); index += shares) {
    const Sandbox box;
    fs::copy(source_folder() / "traces", box.path("traces"), fs::copy_options::recursive);
    fs::copy(source_folder() / "docs", box.path("docs"), fs::copy_options::recursive);
    std::string script = "set -ex\n";
    std::vector<Block> blocks = blocks_of(pages[index]);
    std::erase_if(blocks, [](const Block& block) { return block.needs_more; });
    for (const Block& block : blocks) {
      script += script_of(block);
    }
    const Outcome outcome = box.shell(script);
    INFO(pages[index] << "\n" << outcome.err);
    CHECK(outcome.status == 0);
    for (const Block& block : blocks) {
      for (const std::string& line : shown_output(block)) {
        INFO("the page shows: " << line);
        CHECK(contains(outcome.out, line + "\n"));
      }
    }
  }
}

}  // namespace

TEST_CASE("the commands in the first half of the manual's pages run") { run_pages(0, 2); }

TEST_CASE("the commands in the second half of the manual's pages run") { run_pages(1, 2); }

TEST_CASE("the README links to every page of the manual") {
  const std::string readme = read_file(source_folder() / "README.md", UINT32_MAX);
  for (const Path& page : manual_pages()) {
    const std::string name = page.lexically_relative(source_folder()).string();
    INFO(name);
    CHECK((name == "README.md" || contains(readme, "](" + name + ")")));
  }
}

TEST_CASE("the manual's links lead somewhere, and it names every key") {
  std::string all;
  for (const Path& page : manual_pages()) {
    const std::string text = read_file(page, UINT32_MAX);
    all += text;
    for (std::size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
      const std::string link = text.substr(at + 2, text.find(')', at) - at - 2);
      const bool is_lambda = text[at - 1] == '[';
      if (!is_lambda && !link.starts_with("http")) {
        check_link(page, link);
      }
    }
  }
  for (const Key& key : all_keys()) {
    INFO(key.name);
    CHECK(contains(all, "`" + key.name + "`"));
  }
}

}  // namespace esesim::test
