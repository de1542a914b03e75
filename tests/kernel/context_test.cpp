#include <cmath>
#include <numeric>

#include "kernel/probe.hpp"
#include "throws.hpp"

namespace tickwise {
namespace {

/// Runs one probe that does `action` as it is built.
void run_building(const std::function<void(Context<Probe>&)>& action, GroupOptions options = {},
                  int threads = 1) {
  Simulation simulation({.threads = threads});
  add_probes(
      simulation, 2,
      [&](Context<Probe>& context, int number) {
        if (number == Probe::kBuild) {
          action(context);
        }
      },
      options);
  simulation.run();
}

TEST(Context, TenNanosecondsStayExactAfterAMillionSeconds) {
  Simulation simulation({.tick = 1_ps});
  add_probes(simulation, 1, [](Context<Probe>& context, int number) {
    if (number < 1) {
      context.schedule(number + 1, number == Probe::kBuild ? 1e6_s : 10_ns);
    }
  });
  simulation.run();
  EXPECT_EQ(simulation.now(), Ticks{1'000'000'000'000'010'000});
}

TEST(Context, BadDelaysAreErrorsThatNameTheEntity) {
  const auto schedule = [](auto delay) {
    return
        [delay] { run_building([delay](Context<Probe>& context) { context.schedule(0, delay); }); };
  };
  EXPECT_TRUE(
      throws(schedule(Ticks{-1}), R"(entity "probe[0]" at 0s: a delay must not be negative)"));
  EXPECT_TRUE(throws(schedule(Duration{std::nan("")}), "NaN"));
  EXPECT_TRUE(throws<TimeOverflowError>(schedule(1e10_s), "tick="));

  Simulation simulation;
  add_probes(simulation, 1, [](Context<Probe>& context, int) { context.schedule(0, 5e9_s); });
  EXPECT_TRUE(throws<TimeOverflowError>([&] { simulation.run(); }, "tick="));
}

TEST(Context, ALastEventFollowsThoseOfEverySender) {
  for (const int threads : {1, 3}) {
    Simulation simulation({.threads = threads});
    const auto script = [](Context<Probe>& context, int number) {
      if (number == Probe::kBuild) {
        context.schedule_last(9, Ticks{5});
        context.send(context.group()[0], static_cast<int>(context.index()), Ticks{5});
      }
    };
    const Group<Probe> probes = add_probes(simulation, 3, script, {.minimum_delay = 5_ns});
    simulation.run();
    EXPECT_EQ(simulation.entity(probes[0]).received, (std::vector{0, 1, 2, 9}));
  }
}

TEST(Context, AnInfiniteDelayNeverFires) {
  Simulation simulation({.threads = 2});
  const auto probes = add_probes(simulation, 2, [](Context<Probe>& context, int) {
    context.schedule(0, Duration::infinite());
    context.send(context.link<int>(), 0, Parcel(3), Ticks::never());
    EXPECT_FALSE(context.cancel(context.start_timer(0, Ticks::never())));
  });
  simulation.connect<int>(probes[0], probes[1], 1_ns);
  simulation.connect<int>(probes[1], probes[0], 1_ns);
  EXPECT_EQ(simulation.peek(), Ticks::never());
}

TEST(Context, SendingTooSoonIsAnErrorOnAnyThreadCount) {
  const auto send = [](Context<Probe>& context) { context.send(context.group()[1], 0, Ticks{4}); };
  for (const int threads : {1, 2}) {
    run_building(send, {.minimum_delay = 4_ns}, threads);
    EXPECT_TRUE(throws([&] { run_building(send, {.minimum_delay = 5_ns}, threads); },
                       "a delay of 4ns is below the minimum_delay"));
    EXPECT_TRUE(throws([&] { run_building(send, {}, threads); }, "must declare a minimum_delay"));
  }
}

TEST(Context, MisuseIsNamed) {
  const auto doing = [](auto action) { return [action] { run_building(action); }; };
  EXPECT_TRUE(
      throws(doing([](auto& context) { std::ignore = context.group()[2]; }), "out of range"));
  EXPECT_TRUE(throws(doing([](Context<Probe>& context) { std::ignore = context.link<int>(); }),
                     "0 start here"));
  EXPECT_TRUE(throws(doing([](auto& context) { context.call_host([] {}); }), "calls_host"));
  Timer shared;
  EXPECT_TRUE(throws(doing([&](auto& context) {
                       context.cancel(shared);
                       shared = context.start_timer(0, Ticks{1});
                     }),
                     "only the entity that started a timer"));
}

TEST(Context, ACancelledTimerLeavesNoTrace) {
  Simulation simulation;
  std::array<Timer, 4> timers;
  std::vector<bool> cancelled;
  const auto probe = add_probes(simulation, 1, [&](Context<Probe>& context, int number) {
    if (number == Probe::kBuild) {
      for (const int i : {0, 1, 2, 3}) {
        timers.at(static_cast<std::size_t>(i)) =
            context.start_timer(i, Ticks{std::int64_t{10} * i});
      }
      cancelled.push_back(context.cancel(timers[0]));
    } else if (number == 1) {
      std::ignore = context.start_timer(9, Ticks{1});  // takes the envelope of the one that fired
      cancelled.push_back(context.cancel(timers[1]));
      cancelled.push_back(context.cancel(timers[3]));
      cancelled.push_back(context.cancel(timers[3]));
    }
  })[0];
  EXPECT_EQ(simulation.peek(), Ticks{10});
  simulation.run();
  EXPECT_EQ(cancelled, (std::vector{true, false, true, false}));
  EXPECT_EQ(simulation.entity(probe).received, (std::vector{1, 9, 2}));
  EXPECT_EQ(simulation.now(), Ticks{20});
  EXPECT_EQ(simulation.event_count(), 3);
}

TEST(Context, RestartingATimerDoesNotPileUpEvents) {
  constexpr int kRestarts = 50'000;
  Simulation simulation;
  Timer watchdog;
  std::uint32_t most_envelopes = 0;
  const auto probe = add_probes(simulation, 1, [&](Context<Probe>& context, int number) {
    if (number < kRestarts) {
      context.cancel(watchdog);
      watchdog = context.start_timer(2 * kRestarts, Ticks{1'000'000});
      most_envelopes = std::max(most_envelopes, watchdog.envelope & ~detail::kEnvelopeFlag);
      context.schedule(number + 1, Ticks{1});
    }
  })[0];
  simulation.run();
  EXPECT_LT(most_envelopes, 3000);
  EXPECT_EQ(simulation.entity(probe).received.size(), kRestarts + 2);
  EXPECT_EQ(simulation.now(), Ticks{1'000'000 + kRestarts});
}

TEST(Context, ParcelsMoveWithTheirMessages) {
  for (const int threads : {1, 2}) {
    Simulation simulation({.threads = threads});
    std::vector<std::size_t> sizes;
    const std::byte* sent = nullptr;
    const std::byte* received = nullptr;
    const auto script = [&](Context<Probe>& context, int number) {
      if (number == Probe::kBuild && context.index() == 0) {
        Parcel large(100'000);
        sent = large.data();
        context.send(context.link<int>(), 1, std::move(large), Ticks{3});
        context.send(context.link<int>(), 2, Parcel(5));  // which the receiver leaves
        context.send(context.link<int>(), 3);
        context.send(context.group()[1], 4, Parcel(7), Ticks{2});
      } else if (number != Probe::kBuild && number != 2) {
        const Parcel parcel = context.take_parcel();
        sizes.push_back(parcel.size());
        received = parcel.data();
      }
    };
    const auto probes = add_probes(simulation, 2, script, {.minimum_delay = 1_ns});
    simulation.connect<int>(probes[0], probes[1], 1_ns);
    simulation.run();
    EXPECT_EQ(sizes, (std::vector<std::size_t>{0, 7, 100'000}));
    EXPECT_EQ(received, sent);
    EXPECT_EQ(simulation.threads_used(), threads);
  }
}

TEST(Context, AFloodBetweenPartitionsIsDeliveredWhole) {
  static constexpr int kMessages = 300'000;
  Simulation simulation({.threads = 2});
  const auto flood = [](Context<Probe>& context, int number) {
    if (number == Probe::kBuild) {
      context.schedule(kMessages, Ticks{1});
    }
    for (int i = 0; number == kMessages && i < kMessages; ++i) {
      context.send(context.group()[1 - context.index()], i, Ticks{1});
    }
  };
  const auto probes = add_probes(simulation, 2, flood, {.minimum_delay = 1_ns});
  simulation.run();
  std::vector<int> expected(kMessages + 1, kMessages);
  std::iota(expected.begin() + 1, expected.end(), 0);
  EXPECT_TRUE(simulation.entity(probes[0]).received == expected);
  EXPECT_TRUE(simulation.entity(probes[1]).received == expected);
}

}  // namespace
}  // namespace tickwise
