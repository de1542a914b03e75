// One answer: random models give the same bits as a plain reading of the order of events.

#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <tuple>

#include "kernel/probe.hpp"

namespace tickwise {
namespace {

struct Wire {
  std::uint32_t to;
  Ticks delay;
};

/// Short delays and few choices make ties common. Some wires have no delay.
std::vector<std::vector<Wire>> random_wires(std::uint64_t seed) {
  RandomStream stream({seed}, "wires");
  const std::uint32_t count = 2 + stream.below(30);
  std::vector<std::vector<Wire>> wires(count);
  for (auto& from : wires) {
    for (int i = 0; i < 3; ++i) {
      from.push_back({stream.below(count), Ticks{stream.below(12) == 0 ? 0 : 2 + stream.below(3)}});
    }
  }
  return wires;
}

struct Token {
  std::uint64_t value;
  int life;
};

enum class Move : std::uint8_t { wire, self, urgent };

/// What an entity does with a token. It depends on everything that came before, in order.
template <class Post>
void react(std::uint64_t& hash, Ticks now, Token token, Post post) {
  hash = mix_bits(1 + hash + token.value + static_cast<std::uint64_t>(now.count));
  std::uint64_t dice = hash;
  for (int copy = 0; token.life > 0 && copy < (hash % 8 == 0 ? 2 : 1); ++copy) {
    dice = mix_bits(dice);
    const Move move =
        std::array{Move::wire, Move::wire, Move::wire, Move::self, Move::urgent}[dice % 5];
    post(move, (dice >> 8U) % 3, Ticks{static_cast<std::int64_t>((dice >> 16U) % 2)},
         Token{dice, token.life - 1});
  }
}

constexpr int kLife = 25;

std::vector<std::uint64_t> reference_hashes(const std::vector<std::vector<Wire>>& wires) {
  using Delivery = std::pair<std::uint32_t, Token>;
  std::deque<Delivery> urgent;
  std::map<std::tuple<Ticks, std::uint32_t, std::uint64_t>, Delivery> delayed;
  std::deque<Delivery> immediate;
  std::vector<std::uint64_t> hashes(wires.size());
  std::vector<std::uint64_t> send_counts(wires.size());
  Ticks now;
  const auto deliver = [&](Delivery delivery) {
    const std::uint32_t self = delivery.first;
    react(hashes[self], now, delivery.second,
          [&](Move move, std::size_t wire, Ticks wait, Token token) {
            const Wire way = move == Move::wire ? wires[self][wire] : Wire{self, {}};
            if (move == Move::urgent) {
              urgent.emplace_back(self, token);
            } else if (way.delay + wait == Ticks{}) {
              immediate.emplace_back(way.to, token);
            } else {
              delayed[{now + way.delay + wait, self, send_counts[self]++}] = {way.to, token};
            }
          });
  };
  for (std::uint32_t self = 0; self < wires.size(); ++self) {
    deliver({self, {self, kLife}});
  }
  while (!urgent.empty() || !delayed.empty() || !immediate.empty()) {
    if (urgent.empty() && !delayed.empty() &&
        (immediate.empty() || std::get<Ticks>(delayed.begin()->first) == now)) {
      now = std::get<Ticks>(delayed.begin()->first);
      deliver(delayed.extract(delayed.begin()).mapped());
    } else {
      auto& lane = urgent.empty() ? immediate : urgent;
      const Delivery next = lane.front();
      lane.pop_front();
      deliver(next);
    }
  }
  return hashes;
}

struct Folder {
  using Inbox = Messages<Token>;
  std::vector<Link<Token>> links;
  std::uint64_t hash = 0;

  explicit Folder(Context<Folder>& context) : links(context.links<Token>()) {
    receive(context, {context.index(), kLife});
  }

  void receive(Context<Folder>& context, Token received) {
    react(hash, context.now(), received, [&](Move move, std::size_t wire, Ticks wait, Token token) {
      if (move == Move::wire) {
        context.send(links[wire], token, wait);
      } else if (move == Move::self) {
        context.schedule(token, wait);
      } else {
        context.schedule_urgent(token);
      }
    });
  }
};

class Model {
 public:
  Model(const std::vector<std::vector<Wire>>& wires, SimulationOptions options)
      : simulation(std::move(options)), folders_(simulation.add<Folder>("folder", wires.size())) {
    for (std::size_t from = 0; from < wires.size(); ++from) {
      for (const Wire& wire : wires[from]) {
        simulation.connect<Token>(folders_[from], folders_[wire.to],
                                  Timebase().duration(wire.delay));
      }
    }
  }

  std::vector<std::uint64_t> finish() {
    simulation.run();
    std::vector<std::uint64_t> hashes(folders_.size());
    for (std::size_t i = 0; i < hashes.size(); ++i) {
      hashes[i] = simulation.entity(folders_[i]).hash;
    }
    return hashes;
  }

  Simulation simulation;

 private:
  Group<Folder> folders_;
};

TEST(Determinism, EveryThreadCountAndPartitionGivesTheReferenceOrder) {
  int parallel_runs = 0;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const auto wires = random_wires(seed);
    const auto expected = reference_hashes(wires);
    const auto scatter = [seed](EntityId id) {
      return static_cast<std::uint32_t>(mix_bits(seed + static_cast<std::uint64_t>(id)));
    };
    for (const int threads : {1, 2, 3, 8}) {
      Model automatic(wires, {.threads = threads});
      ASSERT_EQ(automatic.finish(), expected) << seed << " on " << threads;
      ASSERT_EQ(Model(wires, {.threads = threads, .placement = scatter}).finish(), expected)
          << seed;
      parallel_runs += automatic.simulation.threads_used() > 1 ? 1 : 0;
    }
  }
  EXPECT_GT(parallel_runs, 100);
}

TEST(Determinism, StagesStepsAndInterleavingChangeNothing) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const auto wires = random_wires(seed);
    Model staged(wires, {.threads = 3});
    Model stepped(wires, {.threads = 2});
    for (std::int64_t until = 0; until <= 30; until += 5) {
      staged.simulation.run({.until = Ticks{until}});
      ASSERT_EQ(staged.simulation.now(), Ticks{until});
      for (int i = 0; i < 37; ++i) {
        stepped.simulation.step();
      }
    }
    EXPECT_EQ(staged.finish(), reference_hashes(wires));
    EXPECT_EQ(stepped.finish(), reference_hashes(wires));
    EXPECT_EQ(staged.simulation.event_count(), stepped.simulation.event_count());
  }
}

TEST(Determinism, EightSendersAtOneTickArriveByIdAndThenTheFollowUps) {
  for (const int threads : {1, 2, 3, 8, 20}) {
    Simulation simulation({.threads = threads});
    const auto receiver = add_probes(simulation, 1, [](Context<Probe>& context, int number) {
      if (number >= 0 && number < 100) {
        context.schedule(100 + number, Ticks{});
      }
    })[0];
    const auto send = [](Context<Probe>& context, int number) {
      const auto wait = static_cast<std::int64_t>(context.index());
      if (number == Probe::kBuild) {
        context.schedule(0, Ticks{8 - wait});  // the highest id sends first
      } else {
        context.send(context.link<int>(), static_cast<int>(wait), Ticks{wait});
      }
    };
    const auto senders = add_probes(simulation, 8, send, {}, "sender");
    for (std::uint32_t i = 0; i < 8; ++i) {
      simulation.connect<int>(senders[i], receiver, 5_ns);
    }
    simulation.run();
    EXPECT_EQ(simulation.entity(receiver).received,
              (std::vector{0, 1, 2, 3, 4, 5, 6, 7, 100, 101, 102, 103, 104, 105, 106, 107}));
    EXPECT_EQ(simulation.now(), Ticks{13});
  }
}

TEST(Determinism, AStreamDependsOnlyOnSeedReplicationAndName) {
  const auto first_draw = [](Seed seed, bool with_another_source, std::string_view purpose) {
    Simulation simulation({.seed = seed});
    std::uint64_t draw = 0;
    if (with_another_source) {
      add_probes(
          simulation, 3, [](Context<Probe>& context, int) { context.stream()(); }, {}, "other");
    }
    add_probes(simulation, 1,
               [&](Context<Probe>& context, int) { draw = context.stream(purpose)(); });
    simulation.run();
    return draw;
  };
  const std::uint64_t alone = first_draw({7}, false, "arrivals");
  EXPECT_EQ(first_draw({7}, true, "arrivals"), alone);
  EXPECT_NE(first_draw({7, 1}, false, "arrivals"), alone);
  EXPECT_NE(first_draw({7}, false, "service"), alone);
}

}  // namespace
}  // namespace tickwise
