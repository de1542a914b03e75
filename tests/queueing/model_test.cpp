#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "queueing/rate_tree.hpp"
#include "queueing/standings.hpp"
#include "throws.hpp"
#include "tickwise/queueing/sample_path.hpp"
#include "tickwise/queueing/simulate.hpp"
#include "tickwise/queueing/solve.hpp"

namespace tickwise::queueing {
namespace {

void expect_covered(const Estimate& found, const Estimate& truth) {
  EXPECT_NEAR(found.value, truth.value, (3 * found.half_width) + 1e-9);
  EXPECT_LT(found.half_width, (0.2 * truth.value) + 0.01);
}

/// Limits, blocking, phases, impatience and a policy together.
Network crowded() {
  Network network;
  network.add_router("door");
  network.add_station({.name = "a", .discipline = "hol", .capacity = 3});
  network.add_station({.name = "b", .discipline = "dps", .servers = 2, .capacity = 3});
  network.add_station(
      {.name = "c", .discipline = "preemptive_lcfs", .capacity = 2, .when_full = Overflow::block});
  network.add_region(
      {.name = "front", .nodes = {"door", "a", "b"}, .capacity = 4, .when_full = Overflow::drop});
  const Route onward = std::vector<Branch>{{{"c"}, 0.7}};
  for (const int rank : {1, 2}) {
    network.add_class(
        {.name = std::to_string(rank),
         .arrivals = {{"door", {Distribution::exponential(1.5)}}},
         .service = {{"a", Distribution::exponential(1)},
                     {"b", Distribution::exponential(rank)},
                     {"c", Distribution::erlang(0.8, rank)}},
         .routing = {{"door", Policy{.targets = {{"a"}, {"b"}}}}, {"a", onward}, {"b", onward}},
         .priority = 1.0 * rank,
         .weights = {{"b", rank}},
         .patience = {{"a", Distribution::exponential(2)}}});
  }
  return network;
}

TEST(Queueing, TheEnginesAgreeOnAnyThreads) {
  const Result exact = solve(crowded());
  EXPECT_EQ(exact.method, "ctmc");
  for (const char* const engine : {"ctmc", "kernel"}) {
    const auto run = [&](int threads) {
      return simulate(
          crowded(),
          {.completions = 120'000, .replications = 3, .threads = threads, .engine = engine});
    };
    const Result one = run(1);
    EXPECT_EQ(one.station("c").jobs.value, run(3).station("c").jobs.value);
    for (std::size_t row = 0; row < exact.stations.size(); ++row) {
      expect_covered(one.stations[row].jobs, exact.stations[row].jobs);
      expect_covered(one.stations[row].loss, exact.stations[row].loss);
    }
  }
}

TEST(Queueing, ForksSchedulesAndPreemptionKeepTheWork) {
  Network network;
  network.add_fork("fork");
  network.add_station({.name = "a", .discipline = "srpt", .servers = 2, .speeds = {1, 1.5}});
  network.add_station({.name = "b", .discipline = "gps", .shifts = Schedule({0, 3}, {2, 0}, 4_s)});
  network.add_join("join", 2);
  const Route join = std::vector<Branch>{{{"join"}}};
  network.add_class(
      {.name = "jobs",
       .arrivals = {{"fork", {Distribution::exponential(2)}}},
       .service = {{"a", Distribution::lognormal(1, 2)}, {"b", Distribution::deterministic(1)}},
       .routing = {
           {"fork", std::vector<Branch>{{{"a"}, 2}, {{"b"}, 1}}}, {"a", join}, {"b", join}}});
  const Result result = simulate(network, {.until = 4000_s});
  expect_covered(result.station("a").throughput, {1});
  expect_covered(result.station("b").utilization, {0.5 / 1.5});
  expect_covered(result.job_class("jobs").throughput, {0.5});
}

TEST(Queueing, TheRecursionMatchesTheProductForm) {
  Network network;
  network.add_station({.name = "a"});
  network.add_station({.name = "b"});
  const Distribution one = Distribution::exponential(1);
  const Arrivals arrivals{Distribution::exponential(3)};
  network.add_class({.name = "jobs",
                     .arrivals = {{"a", arrivals}, {"b", arrivals}},
                     .service = {{"a", one}, {"b", one}},
                     .routing = {{"a", std::vector<Branch>{{{"b"}, 0.5}}}}});
  const Result result = simulate(network);
  EXPECT_EQ(result.method, "recursion");
  expect_covered(result.job_class("jobs").response_time,
                 solve(network).job_class("jobs").response_time);
  EXPECT_TRUE(throws([&] { return result.station("c"); }, "no row"));
}

TEST(Queueing, PathsKeepTheirPopulations) {
  const std::array networks{random_network({1}), random_network({2}), random_network({3})};
  const std::array pointers{networks.data(), &networks[1], &networks[2]};
  const PathShape shape = path_shape(pointers, 200);
  const std::size_t width = shape.stations * shape.classes;
  std::vector<double> times(3 * shape.rows);
  std::vector<std::int8_t> counts(times.size() * width);
  sample_paths<std::int8_t>(pointers, shape, times, counts, {.threads = 2});
  for (std::size_t row = 0; row < times.size(); ++row) {
    std::int64_t missing = 0;
    for (const JobClass& job_class : networks.at(row / shape.rows).classes()) {
      missing += job_class.population;
    }
    for (const std::int8_t count : std::span(counts).subspan(row * width, width)) {
      missing -= count;
    }
    ASSERT_EQ(missing, 0);
  }
}

TEST(Schedule, TimeOfInvertsArea) {
  const Schedule schedule({0, 2, 3}, {1, 0, 4}, 5_s);
  EXPECT_EQ(schedule.area(14), 26);
  EXPECT_EQ(schedule.time_of(26), 14);
  EXPECT_EQ(schedule.time_of(12), 8);  // not during the pause
  EXPECT_EQ(schedule.next_change(9), 10);
  EXPECT_TRUE(std::isinf(Schedule({0, 2}, {1, 0}).time_of(3)));
}

TEST(RateTree, EachLeafGetsItsShareOfThePoints) {
  RateTree tree(23);
  for (Index leaf = 0; leaf < 23; ++leaf) {
    tree.add(leaf, leaf % 3);
  }
  std::vector<Weight> hits(23);
  const auto total = static_cast<std::uint64_t>(tree.total());
  for (std::uint64_t point = 0; point < total; ++point) {
    ++hits.at(tree.pick((~std::uint64_t{0} / total * point) + 1000));
  }
  for (Index leaf = 0; leaf < 23; ++leaf) {
    EXPECT_EQ(hits[leaf], leaf % 3);
  }
}

TEST(Standings, StayRankedAndPickByScore) {
  Standings standings(std::vector<std::int64_t>(7, 1));
  RandomStream stream({}, "test");
  for (int round = 0; round < 200; ++round) {
    standings.increment(stream.below(7));
    ASSERT_TRUE(std::ranges::is_sorted(standings.ranking(), std::greater{},
                                       [&](Index it) { return standings.score(it); }));
  }
  standings.set_aside(3);
  std::vector<std::int64_t> hits(7);
  for (std::int64_t point = 0; point < standings.total(); ++point) {
    ++hits.at(standings.at(point));
  }
  for (Index target = 0; target < 7; ++target) {
    EXPECT_EQ(hits[target], target == 3 ? 0 : standings.score(target));
  }
}

}  // namespace
}  // namespace tickwise::queueing
