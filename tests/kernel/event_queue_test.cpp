#include "tickwise/kernel/detail/event_queue.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>
#include <tuple>

#include "tickwise/core/random.hpp"

namespace tickwise::detail {
namespace {

/// Does everything to the queue and to a sorted set, and compares them at every pop.
class Twins {
 public:
  explicit Twins(std::uint32_t last_sender) : queue_(EntityId{last_sender}) {}

  [[nodiscard]] std::size_t size() const { return reference_.size(); }
  [[nodiscard]] Ticks now() const { return now_; }

  void push(Ticks delay, std::uint32_t sender) {
    const Ticks time = std::min(saturating_add(now_, delay), Ticks::never() - Ticks{1});
    queue_.push(time, [&](Event& event) { event.fill(time, EntityId{sender}, 0, serial_); });
    reference_.emplace(time, sender, serial_++);
  }

  testing::AssertionResult pop_before(Ticks end) {
    const Event* const event = queue_.pop_before(end);
    const bool expected = !reference_.empty() && std::get<Ticks>(*reference_.begin()) < end;
    if (expected != (event != nullptr) || (expected && key_of(*event) != *reference_.begin())) {
      return testing::AssertionFailure() << "after " << serial_ << " pushes";
    }
    if (expected) {
      now_ = event->time;
      reference_.erase(reference_.begin());
    }
    return testing::AssertionResult(queue_.size() == reference_.size());
  }

  bool peeks_alike() {
    const Event* const event = queue_.peek();
    return event == nullptr ? reference_.empty() : key_of(*event) == *reference_.begin();
  }

  void erase_every(std::uint64_t step) {
    queue_.erase_if([&](const Event& event) { return event.message<std::uint64_t>() % step == 0; });
    std::erase_if(reference_, [&](const Key& key) { return std::get<2>(key) % step == 0; });
  }

 private:
  using Key = std::tuple<Ticks, std::uint32_t, std::uint64_t>;

  static Key key_of(const Event& event) {
    return {event.time, static_cast<std::uint32_t>(event.sender), event.message<std::uint64_t>()};
  }

  EventQueue queue_;
  std::set<Key> reference_;
  Ticks now_;
  std::uint64_t serial_ = 0;
};

Ticks draw_delay(RandomStream& stream, std::uint32_t shape, double scale) {
  const std::array shapes{
      stream.exponential(),                                           // smooth
      1.0,                                                            // all ties
      static_cast<double>(stream.below(4)),                           // a lattice, with zeros
      stream.exponential() * (stream.below(10) == 0 ? 1 : 1e-6),      // two scales
      std::exp(3 * stream.exponential()),                             // a very heavy tail
      stream.below(2) == 0 ? 1 : 1 + (1e-5 * stream.exponential())};  // ties within a burst
  return {static_cast<std::int64_t>(std::min(shapes.at(shape) * scale, 1e17))};
}

/// A phase has its own population, time scale and shape, so the queue must tune itself again.
testing::AssertionResult run_phase(Twins& twins, RandomStream& stream, std::uint32_t senders) {
  const std::size_t population = std::size_t{1} << stream.below(15);
  const double scale = std::exp2(stream.below(42));
  const std::uint32_t shape = stream.below(6);
  const bool peeks = stream.below(2) == 0;
  for (std::size_t step = 0; step < 6000 + (2 * population); ++step) {
    while (twins.size() < population + stream.below(3)) {
      twins.push(draw_delay(stream, shape, scale), stream.below(senders));
      if (peeks && !twins.peeks_alike()) {
        return testing::AssertionFailure() << "peek";
      }
    }
    const Ticks end = stream.below(8) == 0
                          ? saturating_add(twins.now(), draw_delay(stream, shape, scale / 100))
                          : Ticks::never();
    if (auto same = twins.pop_before(end); !same) {
      return same;
    }
    if (stream.below(5000) == 0) {
      twins.erase_every(2 + stream.below(5));
    }
  }
  return testing::AssertionSuccess();
}

TEST(EventQueue, AgreesWithASortedSet) {
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    RandomStream stream({seed}, "queue");
    const std::uint32_t senders = std::array{1U, 5U, 1000U, 1U << 30U}.at(seed % 4);
    Twins twins(senders - 1);
    for (int phase = 0; phase < 6; ++phase) {
      ASSERT_TRUE(run_phase(twins, stream, senders)) << "seed " << seed << ", phase " << phase;
    }
    while (twins.size() > 0) {
      ASSERT_TRUE(twins.pop_before(Ticks::never())) << "seed " << seed;
    }
  }
}

TEST(EventQueue, TakesManyTiesAfterAPeek) {
  RandomStream stream({}, "ties");
  Twins twins(999);
  for (int i = 0; i < 60'000; ++i) {
    twins.push(Ticks{5}, stream.below(1000));
    ASSERT_TRUE(i < 30'000 || twins.peeks_alike());
  }
  while (twins.size() > 0) {
    ASSERT_TRUE(twins.pop_before(Ticks::never()));
  }
}

TEST(EventQueue, ReachesTheLastTick) {
  Twins twins(1);
  for (const std::int64_t back : {1, 3, 2, 1'000'000}) {
    twins.push(Ticks::never() - Ticks{back}, 0);
  }
  for (int i = 0; i < 5; ++i) {
    EXPECT_TRUE(twins.pop_before(Ticks::never()));
  }
}

}  // namespace
}  // namespace tickwise::detail
