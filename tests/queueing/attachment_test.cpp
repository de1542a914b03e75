#include "tickwise/queueing/attachment.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "throws.hpp"
#include "tickwise/kernel/processes.hpp"
#include "tickwise/queueing/solve.hpp"

namespace tickwise::queueing {
namespace {

Network desk(Distribution service, std::optional<std::int64_t> capacity = {}) {
  Network network;
  network.add_station({.name = "desk", .capacity = capacity});
  network.add_class({.name = "visit", .service = {{"desk", std::move(service)}}});
  return network;
}

class Customer : public Visitor<> {
 public:
  Customer(Context<Customer>& context, Entrance entrance, int visits, double mean_pause)
      : Visitor(context), stream_(context.stream()) {
    start(live(entrance, visits, mean_pause));
  }

  std::vector<Departure> departures;

 private:
  Task<> live(Entrance entrance, int visits, double mean_pause) {
    for (int count = 0; count < visits; ++count) {
      co_await timeout(Duration{mean_pause * stream_.exponential()});
      departures.push_back(co_await visit(entrance));
    }
  }

  RandomStream stream_;
};

struct Shop {
  Shop(const Network& network, std::uint32_t count, int visits, double mean_pause, int threads)
      : simulation({.threads = threads}), stations(simulation, network) {
    const Entrance entrance = stations.entrance("desk", "visit");
    customers = simulation.add<Customer>("customer", count, [=](Context<Customer>& context) {
      return Customer(context, entrance, visits, mean_pause);
    });
    for (std::uint32_t index = 0; index < count; ++index) {
      stations.admit(customers[index]);
    }
  }

  Simulation simulation;
  Attachment stations;
  Group<Customer> customers;
};

TEST(QueueingAttachment, EachVisitorHearsOfItsOwnJob) {
  Shop shop(desk(Distribution::deterministic(2), 2), 3, 1, 0, 1);
  shop.simulation.run_to_completion();
  const auto departure = [&](int index) {
    return shop.simulation.entity(shop.customers[static_cast<unsigned>(index)]).departures.at(0);
  };
  EXPECT_EQ(departure(0).response_time, 2_s);
  EXPECT_EQ(departure(1).response_time, 4_s);
  EXPECT_FALSE(departure(1).lost);
  EXPECT_TRUE(departure(2).lost);
  EXPECT_DOUBLE_EQ(shop.stations.result().station("desk").loss.value, 1.0 / 3);
}

TEST(QueueingAttachment, ProcessesThatThinkMakeAClosedNetworkOnAnyThreads) {
  Network closed;
  closed.add_station({.name = "think", .discipline = "delay"});
  closed.add_station({.name = "desk"});
  closed.add_class(
      {.name = "users",
       .start = "think",
       .population = 4,
       .service = {{"think", Distribution::exponential(3)}, {"desk", Distribution::exponential(1)}},
       .routing = {{"think", std::vector<Branch>{{{"desk"}}}},
                   {"desk", std::vector<Branch>{{{"think"}}}}}});
  std::vector<Estimate> found;
  for (const int threads : {1, 4}) {
    Shop shop(desk(Distribution::exponential(1)), 4, 1'000'000, 3, threads);
    shop.simulation.run(200'000_s);
    found.push_back(shop.stations.result().station("desk").response_time);
  }
  EXPECT_EQ(found[0].value, found[1].value);
  EXPECT_LT(found[0].half_width, 0.05);
  EXPECT_NEAR(found[0].value, solve(closed).station("desk").response_time.value,
              2 * found[0].half_width);
}

TEST(QueueingAttachment, AnEntranceNeedsAServiceThere) {
  Simulation simulation;
  const Attachment stations = attach(simulation, desk(Distribution::deterministic(1)));
  EXPECT_TRUE(throws([&] { return stations.entrance("desk", "other"); }, "no class \"other\""));
  EXPECT_TRUE(throws([&] { return stations.entrance("bar", "visit"); }, "no station \"bar\""));
}

}  // namespace
}  // namespace tickwise::queueing
