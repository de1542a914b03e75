#include <atomic>
#include <thread>

#include "kernel/probe.hpp"
#include "throws.hpp"

namespace tickwise {
namespace {

/// Counts up to `last`, one number every `step`.
Probe::Script counter(int last, Ticks step) {
  return [=](Context<Probe>& context, int number) {
    if (number < last) {
      context.schedule(number + 1, step);
    }
  };
}

TEST(Simulation, RunsTheEventsBeforeTheLimit) {
  Simulation simulation;
  const auto probe = add_probes(simulation, 1, counter(3, Ticks{10}))[0];
  EXPECT_EQ(simulation.run(20_ns), StopReason::limit);
  EXPECT_EQ(simulation.entity(probe).received, std::vector{0});
  EXPECT_EQ(simulation.peek(), Ticks{20});
  EXPECT_TRUE(throws([&] { simulation.run(19_ns); }, "the time is already 20ns"));
  EXPECT_TRUE(simulation.step());
  EXPECT_EQ(simulation.run(100_ns), StopReason::idle);
  EXPECT_EQ(simulation.now(), Ticks{100});
  EXPECT_FALSE(simulation.step());
}

TEST(Simulation, AnEmptyOneIsIdle) {
  Simulation simulation({.threads = 4});
  add_probes(simulation, 0, do_nothing);
  EXPECT_EQ(simulation.run(), StopReason::idle);
  EXPECT_EQ(simulation.timebase().tick(), 1_ns);
}

TEST(Simulation, TheFinestRequestSetsTheTickUnlessOneIsGiven) {
  Simulation automatic;
  automatic.request_tick(1_ps);
  automatic.request_tick(1_us);
  EXPECT_EQ(automatic.timebase().tick(), 1_ps);
  automatic.request_tick(1_ps);
  EXPECT_TRUE(throws([&] { automatic.request_tick(0.1_ps); }, "tick="));

  Simulation given({.tick = 1_us});
  given.request_tick(1_ps);
  const auto probes = add_probes(given, 2, do_nothing);
  given.connect<int>(probes[0], probes[1], 100_ns);
  EXPECT_TRUE(
      throws([&] { given.run(); }, "100ns rounds to zero ticks of 1us; pass a finer tick="));
}

TEST(Simulation, RefusesABadDescription) {
  EXPECT_TRUE(throws([] { return Simulation({.threads = 0}); }, "threads"));
  Simulation simulation;
  Simulation other;
  const auto probes = add_probes(simulation, 2, do_nothing);
  const auto strangers = add_probes(other, 2, do_nothing);
  EXPECT_TRUE(throws([&] { add_probes(simulation, 1, do_nothing); }, "exists already"));
  EXPECT_TRUE(
      throws([&] { add_probes(simulation, 1U << 31U, do_nothing, {}, "crowd"); }, "limits"));
  EXPECT_TRUE(throws([&] { simulation.connect<int>(probes[0], probes[1], {-1}); }, "negative"));
  EXPECT_TRUE(throws([&] { simulation.connect<int>(probes[0], strangers[1], 1_s); }, "belong"));
  simulation.run();
  EXPECT_TRUE(throws([&] { add_probes(simulation, 1, do_nothing, {}, "late"); }, "before"));
}

TEST(Simulation, OfSeveralExceptionsTheEarliestReachesTheCaller) {
  for (const int threads : {1, 2, 3, 8}) {
    Simulation simulation({.threads = threads});
    add_probes(simulation, 8, [](Context<Probe>& context, int number) {
      const std::uint32_t self = context.index();
      if (number == Probe::kBuild) {
        context.schedule(self == 5 ? 0 : 1, Ticks{self >= 5 ? 7 : 9});
      } else if (number == 0) {
        context.schedule(1, Ticks{});  // so entity 5 fails after 6 and 7, at the same tick
      } else {
        throw std::domain_error("broken");
      }
    });
    try {
      simulation.run();
      ADD_FAILURE();
    } catch (const ModelError& error) {
      EXPECT_STREQ(error.what(), R"(entity "probe[5]" at 7ns: broken)");
      EXPECT_THROW(std::rethrow_if_nested(error), std::domain_error);
    }
    EXPECT_THROW(simulation.run(), ModelError);
  }
}

TEST(Simulation, StepsAndPausesReportTheSameExceptionAsOneRun) {
  for (const bool in_steps : {false, true}) {
    Simulation simulation({.threads = 2});
    add_probes(simulation, 2, [](Context<Probe>& context, int number) {
      if (number == Probe::kBuild) {
        context.schedule(context.index() == 0 ? 0 : 9, Ticks{5});
      } else if (number < 9) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        context.schedule(number + 1, Ticks{});
      } else {
        throw std::domain_error("broken");
      }
    });
    const auto finish = [&] {
      while (in_steps ? simulation.step() : simulation.run({.keep_going = [](Ticks) {
        return false;
      }}) == StopReason::paused) {
      }
    };
    EXPECT_TRUE(throws<ModelError>(finish, "probe[0]"));
  }
}

TEST(Simulation, RunningOutOfMemoryIsFinal) {
  for (const int threads : {1, 2}) {
    Simulation simulation({.threads = threads});
    add_probes(simulation, 2, [](Context<Probe>& context, int number) {
      if (number != Probe::kBuild && context.index() == 1) {
        throw std::bad_alloc();
      }
      context.schedule(0, number == Probe::kBuild ? Ticks{1} : Ticks::never());
    });
    EXPECT_THROW(simulation.run(), std::bad_alloc);
    EXPECT_THROW(simulation.run(), std::bad_alloc);
  }
}

TEST(Simulation, EntitiesAreBuiltInOrderOfId) {
  Simulation simulation({.threads = 2});
  std::vector<EntityId> built;
  for (const char* name : {"a", "b"}) {
    add_probes(
        simulation, 2, [&](Context<Probe>& context, int) { built.push_back(context.id()); }, {},
        name);
  }
  simulation.run();
  EXPECT_EQ(built, (std::vector{EntityId{1}, EntityId{2}, EntityId{3}, EntityId{4}}));
}

TEST(Simulation, ADeadlockListsWhoWaitsForWhat) {
  Simulation simulation;
  const auto probes = add_probes(simulation, 3, counter(0, Ticks{5}));
  EXPECT_EQ(simulation.run_to_completion({.until = Ticks{1}}), StopReason::limit);
  simulation.entity(probes[1]).awaited = "a reply";
  EXPECT_EQ(simulation.run(), StopReason::idle);
  ASSERT_EQ(simulation.waiting().size(), 1);
  EXPECT_TRUE(throws<DeadlockError>([&] { simulation.run_to_completion(); },
                                    "deadlock at 5ns:\n  probe[1] waits for a reply"));
}

struct Spinner {
  using Inbox = Messages<int>;
  const std::atomic<bool>* released;
  void receive(Context<Spinner>& context, int number) const {
    if (!*released) {
      context.schedule(number, Ticks{});
    }
  }
};

TEST(Simulation, EvenAZeroDelayLoopPausesAndResumes) {
  for (const int threads : {1, 2}) {
    Simulation simulation({.threads = threads});
    std::atomic<bool> released = false;
    const auto steady = add_probes(simulation, 1, counter(9, Ticks{1}))[0];
    simulation.add<Spinner>("spinner", 1, [&](Context<Spinner>& context) {
      context.schedule(0, Ticks{3});
      return Spinner{&released};
    });
    const auto caller = std::this_thread::get_id();
    const auto stop = [&](Ticks) { return std::this_thread::get_id() != caller; };
    EXPECT_EQ(simulation.run({.keep_going = stop}), StopReason::paused);
    const auto interrupt = [](Ticks) -> bool { throw std::range_error("interrupted"); };
    EXPECT_THROW(simulation.run({.keep_going = interrupt}), std::range_error);
    released = true;
    EXPECT_EQ(simulation.run(), StopReason::idle);
    EXPECT_EQ(simulation.entity(steady).received.size(), 10);
    EXPECT_EQ(simulation.threads_used(), threads);
  }
}

TEST(Simulation, AnEntityPausesTheRunButCannotHideAFailure) {
  Simulation simulation;
  const auto script = [](Context<Probe>& context, int number) {
    if (number == 0) {
      throw std::domain_error("zero");
    }
    if (number == 1) {
      EXPECT_EQ(context.peek(), context.now());
      context.pause_run();
    }
  };
  const auto probes = add_probes(simulation, 3, script, {.calls_host = true});
  for (const int number : {1, 2}) {
    simulation.inject(probes[1], number, Ticks{5});
  }
  for (const int number : {0, 1, 2}) {
    simulation.inject(probes[static_cast<std::uint64_t>(number)], number, Ticks{9});
  }
  EXPECT_EQ(simulation.run(), StopReason::paused);
  EXPECT_EQ(simulation.entity(probes[1]).received, std::vector{1});
  EXPECT_TRUE(throws<ModelError>([&] { simulation.run(); }, "zero"));
}

TEST(Simulation, AHostInjectsAdvancesAndIsCalledOnItsOwnThread) {
  Simulation simulation({.threads = 2});
  std::vector<std::pair<int, Ticks>> calls;
  const auto caller = std::this_thread::get_id();
  Group<Probe> probes;
  const auto script = [&](Context<Probe>& context, int number) {
    if (number != Probe::kBuild) {
      context.call_host([&, number] {
        EXPECT_EQ(std::this_thread::get_id(), caller);
        calls.emplace_back(number, simulation.now());
        if (number == 3) {
          simulation.inject(probes[0], 4, simulation.now());
        }
      });
    }
  };
  probes = add_probes(simulation, 2, script, {.calls_host = true});
  simulation.inject(probes[1], 1, Ticks{10});
  simulation.inject(probes[0], 2, Ticks{10});
  simulation.inject(probes[1], 3, Ticks{30});
  EXPECT_EQ(simulation.run({.until = Ticks{100}, .stop_at_host_call = true}),
            StopReason::host_call);
  EXPECT_EQ(simulation.now(), Ticks{10});
  EXPECT_TRUE(throws([&] { simulation.inject(probes[0], 0, Ticks{9}); }, "already 10ns"));
  EXPECT_EQ(simulation.run(), StopReason::idle);
  EXPECT_EQ(calls, (decltype(calls){{1, {10}}, {2, {10}}, {3, {30}}, {4, {30}}}));
}

TEST(Simulation, AModelCannotRunItsOwnSimulation) {
  Simulation simulation;
  add_probes(simulation, 1, [&](Context<Probe>&, int) { simulation.run(); });
  EXPECT_TRUE(throws([&] { simulation.run(); }, "already running"));
  Simulation other;
  add_probes(other, 1, [&](Context<Probe>&, int) { other.peek(); });
  EXPECT_TRUE(throws([&] { other.run(); }, "only a host callback"));
}

TEST(Simulation, ByDefaultThreadsRunOnlyWhileWindowsAreBusy) {
  const auto threads_used = [](std::uint32_t active) {
    Simulation simulation;
    const auto script = [active](Context<Probe>& context, int number) {
      if (context.index() < active && number < (context.index() == 0 ? 1000 : 100)) {
        context.schedule(number + 1, Ticks{1});
      }
    };
    add_probes(simulation, 1024, script, {.minimum_delay = 1_ns});
    simulation.run();
    EXPECT_EQ(simulation.event_count(), 1001 + (101 * (active - 1)));
    return simulation.threads_used();
  };
  EXPECT_EQ(threads_used(4), 1);
  EXPECT_EQ(threads_used(1024) > 1, available_cores() > 1);
}

TEST(Simulation, DestroysItsEntitiesAndWhatIsPending) {
  const auto alive = std::make_shared<int>();
  for (int i = 0; i < 100; ++i) {
    Simulation simulation({.threads = 2});
    add_probes(simulation, 4, [alive](Context<Probe>& context, int) { context.schedule(0, 1_ns); });
    simulation.run(5_ns);
  }
  EXPECT_EQ(alive.use_count(), 1);
}

}  // namespace
}  // namespace tickwise
