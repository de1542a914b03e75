#include <algorithm>
#include <cmath>

#include "kernel/lab.hpp"
#include "throws.hpp"

namespace tickwise {
namespace {

/// For a script with its own checks, all of which must be reached.
void run_to_the_end(const Lab::Script& script) {
  EXPECT_TRUE(log_of([&](Lab& lab) -> Task<> {
                co_await script(lab);
                lab.log = "done";
              }).starts_with("done"));
}

struct Visit {
  const char* name = "";
  double arrival = 0;
  double service = 0;
  double priority = 0;
};

template <class Kind>
Task<> visit(Lab& lab, Kind& resource, Visit plan) {
  co_await lab.timeout(Duration{plan.arrival});
  Request turn = [&] {
    if constexpr (std::same_as<Kind, Resource>) {
      return resource.request();
    } else {
      return resource.request(plan.priority);
    }
  }();
  try {
    co_await turn;
    co_await lab.timeout(Duration{plan.service});
    lab.note(plan.name);
  } catch (const Interrupt& interrupt) {
    const auto cause = std::any_cast<Preempted>(interrupt.cause);
    lab.note(fmt::format("{}-since-{}", plan.name, cause.usage_since.seconds));
  }
}

template <class Kind>
std::string departures(double capacity, const std::vector<Visit>& plans,
                       ResourceStatistics* statistics = nullptr) {
  return log_of([&](Lab& lab) -> Task<> {
    Kind resource(lab, {capacity});
    std::vector<Process> visits;
    visits.reserve(plans.size());
    for (const Visit& plan : plans) {
      visits.push_back(lab.start(visit(lab, resource, plan)));
    }
    co_await lab.all_of(visits);
    if (statistics != nullptr) {
      *statistics = resource.stats();
    }
  });
}

TEST(Resource, ServesInOrderAndKeepsStatistics) {
  ResourceStatistics figures;
  EXPECT_EQ(departures<Resource>(2, {{"a", 0, 4}, {"b", 0, 2}, {"c", 1, 5}, {"d", 1, 4}}, &figures),
            "b@2 a@4 c@7 d@8 ");
  EXPECT_DOUBLE_EQ(figures.utilization, 15.0 / 16);
  EXPECT_DOUBLE_EQ(figures.waits.mean(), 1);
  EXPECT_DOUBLE_EQ(figures.waits.max(), 3);
  EXPECT_DOUBLE_EQ(figures.queue_length.mean(), 0.5);
  EXPECT_EQ(figures.duration, 8_s);
}

TEST(Resource, PreemptsExactlyOneUser) {
  ResourceStatistics figures;
  EXPECT_EQ(departures<PreemptiveResource>(
                2, {{"first", 0, 10, 5}, {"second", 1, 10, 5}, {"urgent", 2, 1, 0}}, &figures),
            "second-since-1@2 urgent@3 first@10 ");
  EXPECT_EQ(figures.preemptions, 1);
  EXPECT_EQ(departures<PreemptiveResource>(1, {{"a", 0, 5, 1}, {"equal", 1, 1, 1}}),
            "a@5 equal@6 ");
}

TEST(Resource, APreemptionThatComesTooLateIsDropped) {
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              PreemptiveResource machine(lab);
              {
                const Request low = machine.request(1);
                const Request high = machine.request(0);
                EXPECT_TRUE(high.triggered());
              }
              co_await lab.timeout(1_s);
              lab.note(std::to_string(machine.count()));
            }),
            "0@1 ");
}

TEST(Resource, PrioritiesAndCancellingAgreeWithAStableSort) {
  run_to_the_end([](Lab& lab) -> Task<> {
    struct Holder {
      Request request;
    };
    PriorityResource desk(lab, {0});
    RandomStream stream({}, "test");
    std::vector<std::unique_ptr<Holder>> waiting;
    for (int step = 0; step < 3'000; ++step) {
      const std::uint32_t action = stream.below(5);
      if (action < 3 || waiting.empty()) {
        waiting.emplace_back(new Holder{desk.request(stream.below(4))});
      } else if (action == 3) {
        waiting.erase(waiting.begin() + stream.below(static_cast<std::uint32_t>(waiting.size())));
      } else {
        const auto first = std::ranges::min_element(
            waiting, {}, [](const auto& it) { return it->request.priority(); });
        desk.set_capacity(1);
        EXPECT_TRUE((*first)->request.triggered());
        desk.set_capacity(0);
        waiting.erase(first);
      }
      EXPECT_EQ(desk.queue_length(), waiting.size());
    }
    co_return;
  });
}

TEST(Resource, CountsThoseWhoGiveUp) {
  run_to_the_end([](Lab& lab) -> Task<> {
    Resource desk(lab);
    const Request held = desk.request();
    EXPECT_EQ(co_await lab.any_of(desk.request(), lab.timeout(2_s)), 1);
    const Request left = desk.request();
    EXPECT_EQ(desk.stats().abandoned, 1);
    EXPECT_EQ(desk.stats().waiting, 1);
    EXPECT_EQ(desk.stats().waits.weight(), 1);
  });
}

TEST(Resource, LeavesOutTheWarmUp) {
  LabRun run(
      [](Lab& lab) -> Task<> {
        Resource desk(lab);
        co_await visit(lab, desk, {"job", 0, 15});
        co_await lab.timeout(5_s);
        lab.note(fmt::format("{}", desk.stats().utilization));
      },
      {.warm_up = 10_s});
  EXPECT_EQ(run.log(), "job@15 0.5@20 ");
}

TEST(Resource, UtilizationFollowsTheCapacity) {
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              Resource desk(lab, {2});
              co_await visit(lab, desk, {"first", 0, 10});
              desk.set_capacity(0);
              const Process last = lab.start(visit(lab, desk, {"last", 5, 10}));
              co_await lab.timeout(10_s);
              desk.set_capacity(1);
              co_await last;
              EXPECT_DOUBLE_EQ(desk.stats().utilization, 20.0 / 30);
            }),
            "first@10 last@30 ");
}

TEST(Resource, RequestsMayOutliveIt) {
  LabRun run([](Lab& lab) -> Task<> {
    Resource desk(lab);
    lab.start(visit(lab, desk, {"holder", 0, 5}));
    lab.start(visit(lab, desk, {"stuck", 0, 5}));
    co_await lab.timeout(1_s);
  });
  EXPECT_EQ(run.log(), "holder@5 ");
  EXPECT_EQ(run.simulation.waiting().size(), 1);
}

Task<> customer(Lab& lab, Resource& servers, Duration service) {
  Request turn = servers.request();
  co_await turn;
  co_await lab.timeout(service);
}

/// The mean wait of 20 batches must be within four of their standard errors of `expected`.
void expect_mean_wait(double servers, double arrival_rate, double service_rate, double expected) {
  Tally batches;
  run_to_the_end([&](Lab& lab) -> Task<> {
    Resource resource(lab, {servers});
    RandomStream stream = lab.context().stream();
    for (int i = 1; i <= 200'000; ++i) {
      co_await lab.timeout(Duration{stream.exponential() / arrival_rate});
      lab.start(customer(lab, resource, {stream.exponential() / service_rate}));
      if (i % 10'000 == 0) {
        batches.add(resource.stats().waits.mean());
        resource.reset_stats();
      }
    }
    co_await lab.timeout(0_s);  // the last customer needs the resource
  });
  const double error = std::sqrt(batches.variance() / (batches.weight() - 1));
  EXPECT_NEAR(batches.mean(), expected, 4 * error);
  EXPECT_LT(error, 0.03 * expected);
}

TEST(Resource, MatchesMM1) { expect_mean_wait(1, 0.7, 1, 0.7 / 0.3); }
TEST(Resource, MatchesMM3) { expect_mean_wait(3, 0.2, 0.1, 40.0 / 9); }

TEST(Store, BlocksWhenFullOrEmpty) {
  using Box = std::unique_ptr<int>;
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              Store<Box> shelf(lab, {2});
              lab.start([](Lab& it, Store<Box>& to) -> Task<> {
                for (int i = 1; i <= 4; ++i) {
                  co_await to.put(std::make_unique<int>(i));
                  it.note("put");
                }
              }(lab, shelf));
              for (int i = 0; i < 4; ++i) {
                const Box box = co_await shelf.get();
                lab.note(std::to_string(*box));
                co_await lab.timeout(1_s);
              }
              EXPECT_DOUBLE_EQ(shelf.stats().puts.waits.max(), 1);
              EXPECT_DOUBLE_EQ(shelf.stats().level.mean(), 5.0 / 4);
            }),
            "put@0 put@0 put@0 1@0 2@1 put@1 3@2 4@3 ");
}

TEST(Store, AFilteredGetLetsOthersPass) {
  run_to_the_end([](Lab& lab) -> Task<> {
    Store<int> store(lab);
    auto even = store.get([](int item) { return item % 2 == 0; });
    auto any = store.get();
    EXPECT_TRUE(throws([&] { return even.outcome(); }, "no item yet"));
    for (int item = 1; item <= 3; ++item) {
      co_await store.put(item);
    }
    EXPECT_EQ(any.outcome(), 1);
    EXPECT_EQ(even.outcome(), 2);
    EXPECT_EQ(store.size(), 1);
  });
}

TEST(Store, KeepsAnAggregateThatIsBuiltInTheAwait) {
  struct Order {
    std::shared_ptr<int> part;
  };
  const auto part = std::make_shared<int>();
  run_to_the_end([&](Lab& lab) -> Task<> {
    Store<Order> store(lab);
    co_await store.put(Order{part});
    EXPECT_EQ(part.use_count(), 2);
  });
  EXPECT_EQ(part.use_count(), 1);
}

TEST(Store, LeavingAndShuttingDownCallNoFilters) {
  int calls = 0;
  log_of([&](Lab& lab) -> Task<> {
    Store<int> store(lab);
    co_await store.put(1);
    const auto refuses = [&calls](int) { return ++calls < 0; };
    auto first = store.get(refuses);
    const auto second = store.get(refuses);
    auto third = store.get(refuses);
    first.cancel();
    co_await third;
  });
  EXPECT_EQ(calls, 3);
}

TEST(Store, GivesTheLeastFirstAndEqualsInOrder) {
  struct ByTens {
    bool operator()(int a, int b) const { return a / 10 < b / 10; }
  };
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              PriorityStore<int, ByTens> store(lab);
              for (int item = 0; item < 4; ++item) {
                co_await store.put((item % 2 == 0 ? 29 : 19) - item);
              }
              while (store.size() > 0) {
                lab.note(std::to_string(co_await store.get()));
              }
            }),
            "18@0 16@0 29@0 27@0 ");
}

TEST(Container, ServesInOrderAndMovesOnWhenTheFirstLeaves) {
  run_to_the_end([](Lab& lab) -> Task<> {
    Container tank(lab, {.capacity = 10, .level = 4});
    auto large = tank.get(8);
    const auto small = tank.get(1);
    const auto refill = tank.put(7);
    EXPECT_FALSE(small.triggered() || refill.triggered());
    large.cancel();
    EXPECT_TRUE(small.triggered() && refill.triggered());
    EXPECT_EQ(tank.level(), 10);
    EXPECT_TRUE(throws([&] { return tank.get(0).triggered(); }, "positive"));
    co_return;
  });
}

TEST(Container, WeightsItsLevelByTime) {
  run_to_the_end([](Lab& lab) -> Task<> {
    Container tank(lab);
    co_await lab.timeout(9_s);
    co_await tank.put(10);
    co_await lab.timeout(1_s);
    const Tally level = tank.stats().level;
    EXPECT_DOUBLE_EQ(level.mean(), 1);
    EXPECT_EQ(level.quantile(0.5), 0);
    EXPECT_EQ(level.quantile(0.95), 10);
  });
}

}  // namespace
}  // namespace tickwise
