#pragma once

#include <sys/types.h>

#include <string>

#include "support/sandbox.hpp"

namespace esesim::test {

/// Headless Chromium, driven through its DevTools pipe, so that the mouse, Back and printing are
/// the real ones. Any call fails the test if a script of the page throws.
///
/// Scripts can use these of the page that is open:
/// - `card(title, n = 0)` and `chart(title, n = 0)`, the nth of that title;
/// - `series(title, label, n = 0)`, the data of one of a chart's datasets;
/// - `rows(title)`, the texts of a card's table, titles first;
/// - `choose(select, text)`, to use a menu;
/// - `place(chart, x, y)`, where a pixel of a chart is in the window, once scrolled into view.
class Browser {
 public:
  explicit Browser(const Sandbox& box);
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  /// Opens a file of the sandbox, and checks that no `<b>` in users' text has become markup.
  void open(const std::string& name);
  /// The value of the script's last expression.
  Json evaluate(const std::string& script);
  /// All that the page shows as text.
  std::string text() { return evaluate("document.body.innerText"); }

  /// These use the mouse. Each place is a script that gives `{x, y}` in the window.
  void click(const std::string& place) { drag(place, place); }
  void drag(const std::string& from, const std::string& to);
  /// Goes to another page, and comes back to this one loaded afresh.
  void leave_and_go_back();
  /// Prints on A4, and returns an expression's value while the page is laid out for the paper.
  Json while_printing(const std::string& script);

 private:
  Json call(const std::string& method, const Json& parameters = Json::object());
  Json receive();
  void load(const std::string& method, const Json& parameters);

  const Sandbox& box_;
  pid_t process_ = 0;
  int pipe_ = -1;
  std::string unread_;
  std::string session_;
  int calls_ = 0;
  bool loaded_ = false;
};

}  // namespace esesim::test
