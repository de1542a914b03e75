#include "tickwise/lockfree/mesh.hpp"

#include <thread>

#include "throws.hpp"
#include "tickwise/lockfree/doorbell.hpp"

namespace tickwise::lockfree {
namespace {

struct Letter {
  std::size_t from = 0;
  std::size_t number = 0;
};

constexpr std::size_t kWorkers = 4;
constexpr std::size_t kLetters = 3000;

/// Sends numbered letters to everyone. Returns how many came in order from each sender.
std::vector<std::size_t> correspond(Mesh<Letter>& mesh, std::size_t self) {
  std::vector<std::size_t> in_order(kWorkers);
  std::size_t sent = 0;
  std::size_t received = 0;
  while (std::min(sent, received) < kWorkers * kLetters) {
    while (sent < kWorkers * kLetters &&
           mesh.ring(self, sent % kWorkers).try_push(Letter{self, sent / kWorkers})) {
      ++sent;
    }
    for (Letter letter; mesh.try_pop_any(self, letter); ++received) {
      in_order[letter.from] += letter.number == in_order[letter.from] ? 1U : 0U;
    }
    std::this_thread::yield();
  }
  return in_order;
}

TEST(Mesh, DeliversEachItemOnceAndInOrderWithinAPair) {
  Mesh<Letter> mesh(kWorkers, 8);
  std::vector<std::jthread> workers;
  workers.reserve(kWorkers);
  for (std::size_t self = 0; self < kWorkers; ++self) {
    workers.emplace_back(
        [&mesh, self] { EXPECT_EQ(correspond(mesh, self), std::vector(kWorkers, kLetters)); });
  }
}

TEST(Mesh, SendersTakeTurns) {
  Mesh<int> mesh(2, 4);
  for (int i = 0; i < 2; ++i) {
    mesh.ring(0, 0).try_push(0);
    mesh.ring(1, 0).try_push(1);
  }
  std::vector<int> senders;
  for (int item = 0; mesh.try_pop_any(0, item);) {
    senders.push_back(item);
  }
  EXPECT_EQ(senders, (std::vector{1, 0, 1, 0}));
  EXPECT_TRUE(throws([] { return Mesh<int>(0, 1).workers(); }, "workers"));
}

TEST(Doorbell, WakesAThreadThatWentToSleep) {
  constexpr int kRings = 300;
  SpscRing<int> ring(kRings);
  Doorbell doorbell;
  const std::jthread producer([&] {
    for (int i = 0; i < kRings; ++i) {
      // Around the time at which the waiter stops yielding.
      std::this_thread::sleep_for(std::chrono::microseconds(300 + (2 * i)));
      ring.try_push(i);
      doorbell.ring();
    }
  });
  for (int i = 0; i < kRings; ++i) {
    int item = -1;
    doorbell.wait_until([&] { return ring.try_pop(item); });
    EXPECT_EQ(item, i);
  }
}

}  // namespace
}  // namespace tickwise::lockfree
