#include "report/browser.hpp"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

#include "support/catch.hpp"

namespace esesim::test {
namespace {

constexpr const char* page_helpers = R"(
  window.seen = {
    card: (title, n = 0) => [...document.querySelectorAll('.card')]
      .filter((box) => box.querySelector('h2')?.textContent === title)[n],
    chart: (title, n) => Chart.getChart(seen.card(title, n).querySelector('canvas')),
    series: (title, label, n) =>
      seen.chart(title, n).data.datasets.find((set) => set.label === label)?.data ?? [],
    rows: (title) => [...seen.card(title).querySelectorAll('tr')]
      .map((row) => [...row.cells].map((cell) => cell.innerText)),
    choose(select, text) {
      select.value = text;
      select.dispatchEvent(new Event('change'));
    },
    place({ canvas }, x, y) {
      canvas.scrollIntoView({ block: 'center' });
      const { left, top } = canvas.getBoundingClientRect();
      return { x: left + x, y: top + y };
    },
  };)";

}  // namespace

Browser::Browser(const Sandbox& box) : box_(box) {
  // Chromium reads commands from descriptor 3 and answers on 4. As root it has no sandbox.
  const std::string command = fmt::format(
      "cd {} && exec timeout 300 chromium --headless {} --disable-gpu --no-first-run "
      "--disable-background-networking --disable-component-update --disable-sync "
      "--disable-features=BackForwardCache --window-size=1400,1000 --user-data-dir=profile "
      "--remote-debugging-pipe 3<&0 4<&0 </dev/null >chromium.log 2>&1",
      shell_word(box.path()), geteuid() == 0 ? "--no-sandbox" : "");
  std::array<int, 2> ends = {};
  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0);
  process_ = fork();
  if (process_ == 0) {
    dup2(ends[1], STDIN_FILENO);
    execlp("sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  close(ends[1]);
  pipe_ = ends[0];
  REQUIRE(process_ > 0);
  const Json tab = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ = call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}})["sessionId"];
  call("Page.enable");
  call("Runtime.enable");
  call("Page.addScriptToEvaluateOnNewDocument", {{"source", page_helpers}});
}

Browser::~Browser() {
  close(pipe_);  // at which Chromium ends
  waitpid(process_, nullptr, 0);
}

void Browser::open(const std::string& name) {
  load("Page.navigate", {{"url", "file://" + box_.path(name).string()}});
  CHECK(evaluate("document.querySelectorAll('b').length") == 0);
}

Json Browser::evaluate(const std::string& script) {
  const Json answer = call("Runtime.evaluate", {{"expression", "with (seen) {" + script + "}"},
                                                {"returnByValue", true},
                                                {"awaitPromise", true}});
  INFO(script << "\n" << answer["result"].value("description", ""));
  REQUIRE(!answer.contains("exceptionDetails"));
  return answer["result"].value("value", Json());
}

void Browser::drag(const std::string& from, const std::string& to) {
  const auto send_mouse = [&](const char* type, Json event) {
    event.update({{"type", type}, {"button", "left"}, {"clickCount", 1}});
    call("Input.dispatchMouseEvent", event);
  };
  const Json start = evaluate(from);
  const Json end = evaluate(to);
  send_mouse("mousePressed", start);
  send_mouse("mouseMoved", end);
  send_mouse("mouseReleased", end);
  evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
}

void Browser::leave_and_go_back() {
  box_.write("elsewhere.html", "<p>elsewhere</p>");
  open("elsewhere.html");
  const Json history = call("Page.getNavigationHistory");
  const Json& entry = history["entries"][history["currentIndex"].get<std::size_t>() - 1];
  load("Page.navigateToHistoryEntry", {{"entryId", entry["id"]}});
  evaluate("new Promise((done) => setTimeout(done))");  // menus are restored just after the load
}

Json Browser::while_printing(const std::string& script) {
  evaluate(fmt::format(R"(
    window.paper = matchMedia('print');
    paper.addEventListener('change', () => {{ if (paper.matches) window.printed = {}; }});)",
                       script));
  call("Page.printToPDF", {{"paperWidth", 8.27}, {"paperHeight", 11.69}});
  return evaluate("printed");
}

Json Browser::call(const std::string& method, const Json& parameters) {
  Json message = {{"id", ++calls_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) {
    message["sessionId"] = session_;
  }
  const std::string bytes = message.dump() + '\0';
  REQUIRE(send(pipe_, bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes));
  Json answer = receive();
  while (answer.value("id", 0) != calls_) {
    answer = receive();
  }
  if (answer.contains("error")) {
    FAIL(method << ": " << answer["error"].dump());
  }
  return answer["result"];
}

Json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> bytes = {};
    const ssize_t size = read(pipe_, bytes.data(), bytes.size());
    if (size <= 0) {
      FAIL("Chromium ended: " << box_.read("chromium.log"));
    }
    unread_.append(bytes.data(), size);
  }
  const std::size_t end = unread_.find('\0');
  Json message = Json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);
  const std::string event = message.value("method", "");
  loaded_ = loaded_ || event == "Page.loadEventFired";
  if (event == "Runtime.exceptionThrown") {
    FAIL(message["params"]["exceptionDetails"]["exception"].value("description", ""));
  }
  return message;
}

void Browser::load(const std::string& method, const Json& parameters) {
  loaded_ = false;
  call(method, parameters);
  while (!loaded_) {
    receive();
  }
}

}  // namespace esesim::test
