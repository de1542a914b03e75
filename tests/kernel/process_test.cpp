#include <sstream>

#include "kernel/lab.hpp"
#include "throws.hpp"

namespace tickwise {
namespace {

TEST(Process, StartsComeFirstThenDelaysThenZeroDelays) {
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              lab.start(lab.note_after(1_s, "delayed"));
              co_await lab.timeout(1_s);
              const Process child = lab.start([](Lab& it) -> Task<> {
                it.note("started");
                co_return;
              }(lab));
              co_await lab.timeout(0_s);
              lab.note(child.is_alive() ? "alive" : "zero");
            }),
            "started@1 delayed@1 zero@1 ");
}

Task<int> twice(Lab& lab, int number, bool waits) {
  if (waits) {
    co_await lab.timeout(1_s);
  }
  if (number < 0) {
    throw std::domain_error("negative");
  }
  co_return 2 * number;
}

TEST(Process, CallsTasksForTheirResultsAndExceptions) {
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              int sum = co_await twice(lab, 21, true);
              for (int i = 0; i < 300'000; ++i) {  // enough to fill a stack that grew
                sum += co_await twice(lab, 1, false);
              }
              try {
                co_await twice(lab, -1, true);
              } catch (const std::domain_error&) {
                lab.note(std::to_string(sum));
              }
            }),
            "600042@2 ");
}

Task<> await_event(Lab& lab, Event& event, std::string name) {
  co_await event;
  lab.note(name);
}

TEST(Process, AnEventWakesItsWaitersInOrder) {
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              Event bell(lab);
              lab.start(await_event(lab, bell, "a"));
              const Process second = lab.start(await_event(lab, bell, "b"));
              co_await lab.timeout(2_s);
              bell.succeed();
              co_await bell;
              lab.note("self");
              bell.reset();
              lab.start(await_event(lab, bell, "never"));
              co_await second;
              co_await second;
              lab.note("joined");
            }),
            "self@2 a@2 b@2 joined@2 ");
}

TEST(Process, WhatIsAwaitedMayGoAwayDuringTheWait) {
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              auto bell = std::make_unique<Event>(lab);
              auto job = std::make_unique<Process>(lab.start(lab.note_after(9_s, "job")));
              lab.start(await_event(lab, *bell, "rung"));
              const Process joiner = lab.start([](Lab& it, const Process& other) -> Task<> {
                try {
                  co_await other;
                } catch (const Interrupt&) {
                  it.note("interrupted");
                }
              }(lab, *job));
              co_await lab.timeout(1_s);
              bell->succeed();
              bell.reset();
              job.reset();
              joiner.interrupt();
            }),
            "interrupted@1 rung@1 job@9 ");
  EXPECT_TRUE(throws([] { log_of([](Lab&) -> Task<> { co_await Task<>(); }); }, "only once"));
}

TEST(Process, SteppingAndStagesAgreeWithOneRun) {
  const auto outcome = [](int threads, const std::function<void(Simulation&)>& run) {
    Simulation simulation({.threads = threads});
    const auto script = [](Lab& lab) -> Task<> {
      for (std::uint32_t i = 0; i < 5 + (20 * lab.context().index()); ++i) {
        co_await lab.note_after((1 + lab.context().index()) * 1_s, "tick");  // most of these leap
      }
    };
    const auto labs =
        simulation.add<Lab>("lab", 2, [&](Context<Lab>& it) { return Lab(it, script, {}); });
    run(simulation);
    const Lab& first = simulation.entity(labs[0]);
    return std::tuple(first.now(), first.log, simulation.entity(labs[1]).log,
                      simulation.event_count());
  };
  const auto expected = outcome(1, [](Simulation& it) { it.run(); });
  EXPECT_EQ(std::get<std::uint64_t>(expected), 32);
  for (const int threads : {1, 2}) {
    EXPECT_EQ(expected, outcome(threads, [](Simulation& it) {
                for (std::uint64_t steps = 1; it.step(); ++steps) {
                  EXPECT_EQ(it.event_count(), steps);
                }
              }));
    EXPECT_EQ(expected, outcome(threads, [](Simulation& it) {
                it.run(20_s);
                EXPECT_EQ(it.event_count(), 16);
                it.run();
              }));
  }
}

TEST(Process, AnEndlessLoopOfDelaysCanBePaused) {
  LabRun run([](Lab& lab) -> Task<> {
    for (;;) {
      co_await lab.timeout(1_ns);
    }
  });
  EXPECT_EQ(run.simulation.run({.keep_going = [](Ticks) { return false; }}), StopReason::paused);
}

TEST(Process, WaitsForAnyOrAll) {
  LabRun run([](Lab& lab) -> Task<> {
    Event never(lab);
    const Process child = lab.start(lab.note_after(3_s, "child"));
    lab.note(std::to_string(co_await lab.any_of(never, lab.timeout(1_s), child)));
    lab.note(std::to_string(
        co_await lab.any_of(lab.timeout(100_s), lab.all_of(child, lab.timeout(1_s)))));
    std::vector<Process> children;
    co_await lab.any_of(children);
    children.push_back(child);
    children.push_back(lab.start(lab.note_after(2_s, "last")));
    lab.note(std::to_string(co_await lab.all_of(children)));
  });
  EXPECT_EQ(run.log(), "1@1 child@3 1@3 last@5 1@5 ");
  EXPECT_EQ(run.simulation.now(), Ticks{5'000'000'000});  // the timeout that lost left no trace
}

Task<> sleep_through_interrupts(Lab& lab) {
  for (;;) {
    try {
      co_await lab.timeout(10_s);
      lab.note("woke");
      co_return;
    } catch (const Interrupt& interrupt) {
      lab.note(std::any_cast<const char*>(interrupt.cause));
    }
  }
}

TEST(Process, InterruptsArriveInOrderAndCancelTheWait) {
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              const Process sleeper = lab.start(sleep_through_interrupts(lab));
              sleeper.interrupt("early");
              co_await lab.timeout(4_s);
              sleeper.interrupt("one");
              sleeper.interrupt("two");
              co_await sleeper;
              lab.start(sleep_through_interrupts(lab));  // reuses the record
              lab.note(sleeper.interrupt("late") ? "accepted" : "refused");
            }),
            "early@0 one@4 two@4 woke@14 refused@14 woke@24 ");
}

TEST(Process, AnInterruptDoesNotLoseWhatWasJustGiven) {
  EXPECT_EQ(log_of([](Lab& lab) -> Task<> {
              Store<int> store(lab);
              const Process taker = lab.start([](Lab& it, Store<int>& from) -> Task<> {
                it.note(std::to_string(co_await from.get()));
                co_await sleep_through_interrupts(it);
              }(lab, store));
              co_await lab.timeout(1_s);
              co_await store.put(7);
              taker.interrupt("stop");
              co_await taker;
            }),
            "7@1 stop@1 woke@11 ");
}

TEST(Process, AnExceptionNamesTheProcessAndNestsTheOriginal) {
  LabRun run([](Lab& lab) -> Task<> { co_await twice(lab, -1, true); });
  try {
    run.simulation.run();
    FAIL();
  } catch (const ModelError& error) {
    EXPECT_STREQ(error.what(), R"(entity "lab" at 1s: process "script 1": negative)");
    EXPECT_THROW(std::rethrow_if_nested(error), std::domain_error);
  }
}

TEST(Process, RefusesBadDelays) {
  const auto wait = [](Duration delay) {
    return [=] { log_of([=](Lab& lab) -> Task<> { co_await lab.timeout(delay); }); };
  };
  EXPECT_TRUE(throws(wait({-1}), "negative"));
  EXPECT_TRUE(throws(wait(100_ps), "tick="));
  EXPECT_NO_THROW(wait({1.2345678912345e-10})());  // a random sample
}

TEST(Process, ADeadlockListsWhoWaitsForWhat) {
  LabRun run([](Lab& lab) -> Task<> {
    Store<int> orders(lab, {.name = "orders"});
    Event bell(lab, "the bell");
    lab.start(lab.note_after(Duration::infinite(), ""), "sleeper");
    co_await lab.any_of(orders.get(), bell);
  });
  EXPECT_TRUE(
      throws<DeadlockError>([&] { run.simulation.run_to_completion(); },
                            R"(lab waits for a get from "orders" or the bell (in script 1); )"
                            "something that can never happen (in sleeper 2)"));
}

TEST(Process, DroppingASimulationDestroysSuspendedProcessesBeforeTheEntity) {
  struct Shop : Environment<> {
    std::shared_ptr<int> visitors;
    Resource desk{*this};

    Shop(Context<Shop>& context, std::shared_ptr<int> counter)
        : Environment(context), visitors(std::move(counter)) {
      for (int i = 0; i < 100; ++i) {
        start(visit());
      }
    }

    Task<> visit() {
      ++*visitors;
      const std::unique_ptr<Shop, void (*)(Shop*)> leave(this, [](Shop* it) { --*it->visitors; });
      Request turn = desk.request();
      co_await all_of(turn, timeout(1_s));
      co_await timeout(10_s);
    }
  };
  const auto visitors = std::make_shared<int>(0);
  {
    Simulation simulation;
    simulation.add<Shop>("shop", 1,
                         [=](Context<Shop>& context) { return Shop(context, visitors); });
    simulation.run(0.5_s);
    EXPECT_EQ(*visitors, 100);
  }
  EXPECT_EQ(*visitors, 0);
  EXPECT_EQ(visitors.use_count(), 1);
}

struct Job {
  std::uint64_t hash;
};

/// Serves jobs on two processes that share a server, and passes each on round a ring.
struct Worker : Environment<Job> {
  Link<Job> next = context().link<Job>();
  RandomStream stream = context().stream();
  Resource server{*this};
  std::uint64_t hash = 0;

  explicit Worker(Context<Worker>& context) : Environment(context) {
    start(work());
    start(work());
    for (std::uint8_t i = 0; i < 3; ++i) {
      context.send(next, Job{i}, Parcel{std::byte{i}});
    }
  }

  Task<> work() {
    for (;;) {
      Letter<Job> letter = co_await receive<Job>();
      Request turn = server.request();
      co_await turn;
      co_await timeout(stream.below(3) * 1_us);
      hash = mix_bits(hash + letter.message.hash + static_cast<std::uint64_t>(letter.parcel.at(0)));
      context().send(next, Job{hash}, std::move(letter.parcel));
    }
  }
};

TEST(Process, EntitiesRunInParallelWithOneAnswer) {
  const auto hashes = [](int threads) {
    Simulation simulation({.threads = threads});
    const auto workers = simulation.add<Worker>("worker", 16);
    for (std::uint32_t i = 0; i < workers.size(); ++i) {
      simulation.connect<Job>(workers[i], workers[(i + 1) % workers.size()], 2_us);
    }
    simulation.run(300_us);
    EXPECT_EQ(simulation.threads_used(), threads);
    EXPECT_GT(simulation.entity(workers[0]).server.stats().waits.weight(), 100);
    std::vector<std::uint64_t> found;
    found.reserve(workers.size());
    for (std::uint32_t i = 0; i < workers.size(); ++i) {
      found.push_back(simulation.entity(workers[i]).hash);
    }
    return found;
  };
  EXPECT_EQ(hashes(1), hashes(2));
  EXPECT_EQ(hashes(1), hashes(4));
}

TEST(Process, WritesATimeline) {
  const auto script = [](Lab& lab) -> Task<> {
    Resource desk(lab, {.name = "a \"desk\""});
    const Request turn = desk.request();
    co_await lab.timeout(3_us);
  };
  LabRun run(script, {.timeline = true});
  run.log();
  std::ostringstream out;
  write_timeline(out, run.simulation, run.labs);
  for (const char* part :
       {R"("tid":1,"name":"thread_name","args":{"name":"script"})",
        R"("ph":"B","tid":1,"ts":0,"name":"a timeout")", R"("ph":"E","tid":1,"ts":3,)",
        R"("ts":3,"name":"a \"desk\": level","args":{"value":0})"}) {
    EXPECT_NE(out.str().find(part), std::string::npos) << part << " is not in " << out.str();
  }
  LabRun plain(script);
  EXPECT_TRUE(throws([&] { write_timeline(out, plain.simulation, plain.labs); }, "no timeline"));
}

}  // namespace
}  // namespace tickwise
