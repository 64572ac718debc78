#include "common/statistics.hpp"

#include "support/catch.hpp"

using namespace esesim;

namespace {

struct Part : Counting {
  using Counting::Counting;
  Counter events{*this, "activity.events", "events"};
  Counter own{*this, "own", "events", Merge::as_counted};
  CounterList by_level{*this, "by_level", "cycles"};
  CounterList of_first{*this, "of_first", "cycles", Merge::first};
  CounterList latest{*this, "latest", "cycle", Merge::maximum};
  Intervals steps{*this, "steps"};
};

}  // namespace

TEST_CASE("counters of one name merge by their rule") {
  Part a(3);
  Part b(2);
  ++a.events;
  b.events += 10;
  a.own += 5;
  b.own += 7;
  a.by_level[0] = 1;
  b.by_level[2] = 4;
  a.of_first[1] = 8;
  b.of_first[1] = 9;
  a.latest[0] = 20;
  b.latest[0] = 30;
  a.latest[1] = 50;
  for (const Cycle cycle : {100, 110, 130}) {
    a.steps.note(1, cycle == 100, cycle);
  }
  Statistics statistics;
  a.merge_into(statistics);
  b.merge_into(statistics);

  CHECK(statistics["activity.events"] == 3 * 1 + 2 * 10);
  CHECK(statistics["own"] == 12);
  CHECK(statistics.all().at(2).values == std::vector<std::uint64_t>{3, 0, 8});
  CHECK(statistics["by_level"] == 11);
  CHECK(statistics.at("by_level", 3) == 0);
  CHECK(statistics.at("of_first", 1) == 8);
  CHECK(statistics.at("latest", 0) == 30);
  CHECK(statistics.at("latest", 1) == 50);
  CHECK(statistics.mean_interval("steps", 0) == 0);
  CHECK(statistics.mean_interval("steps", 1) == 15);
  CHECK(statistics.all().at(0).reported());
  CHECK_FALSE(statistics.all().at(1).reported());
  CHECK_THROWS_AS(statistics["misspelt"], SimulationFault);
}
