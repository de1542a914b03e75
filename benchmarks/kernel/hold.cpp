// The hold model: each event schedules one more, so the number pending stays constant.
// The same entities, steps and random numbers run on Tickwise and on std::priority_queue.

#include <cmath>
#include <cstdint>
#include <queue>
#include <vector>

#include "harness.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace {

using namespace tickwise;
using benchmark::Figures;
using benchmark::Options;

constexpr double kMeanStep = 1e6;  // ticks

Ticks positive(double step) { return {static_cast<std::int64_t>(step) + 1}; }

Ticks exponential_step(RandomStream& stream) { return positive(kMeanStep * stream.exponential()); }

Ticks equal_step(RandomStream& /*stream*/) { return positive(kMeanStep); }

/// Nine steps in ten are 10,000 times shorter than the rest.
Ticks two_scale_step(RandomStream& stream) {
  const double mean = stream.below(10) == 0 ? 10 * kMeanStep : kMeanStep / 1000;
  return positive(mean * stream.exponential());
}

/// Pareto with shape 1.2: the variance is infinite.
Ticks heavy_step(RandomStream& stream) {
  return positive(kMeanStep / 6 * std::exp(std::min(stream.exponential() / 1.2, 25.0)));
}

using Step = Ticks (*)(RandomStream&);

struct Wake {};

template <Step NextStep>
struct Holder {
  using Inbox = Messages<Wake>;
  RandomStream stream;

  void receive(Context<Holder>& context, Wake wake) { context.schedule(wake, NextStep(stream)); }
};

/// What a simulator built on the standard heap would be: 32-byte events, each with a callback,
/// and a sequence number that makes the order of ties repeatable.
template <Step NextStep>
class HeapKernel {
 public:
  HeapKernel(RandomStream stream, std::uint32_t pending) : stream_(stream) {
    for (std::uint32_t i = 0; i < pending; ++i) {
      hold(this);
    }
  }

  std::uint64_t run(Ticks until) {
    std::uint64_t count = 0;
    for (; queue_.top().time < until; ++count) {
      const Event event = queue_.top();
      queue_.pop();
      now_ = event.time;
      event.callback(event.target);
    }
    return count;
  }

 private:
  struct Event {
    Ticks time;
    std::uint64_t sequence;
    void (*callback)(HeapKernel*);
    HeapKernel* target;

    bool operator<(const Event& other) const {
      return time != other.time ? time > other.time : sequence > other.sequence;
    }
  };

  static void hold(HeapKernel* self) {
    self->queue_.push({self->now_ + NextStep(self->stream_), self->sent_++, &hold, self});
  }

  RandomStream stream_;
  Ticks now_;
  std::uint64_t sent_ = 0;
  std::priority_queue<Event> queue_;
};

template <Step NextStep>
Figures measure_with(const Options& options) {
  const std::uint32_t pending = options.count("--pending");
  const RandomStream stream({}, "steps");
  HeapKernel<NextStep> heap(stream, pending);
  Simulation simulation({.threads = 1});
  simulation.add<Holder<NextStep>>("holder", 1, [&](Context<Holder<NextStep>>& context) {
    Holder<NextStep> holder{stream};
    for (std::uint32_t i = 0; i < pending; ++i) {
      holder.receive(context, {});
    }
    return holder;
  });

  // The two take turns, so that a change in the machine's speed affects both. Turn 0 warms up.
  constexpr int kTurns = 8;
  const double turn = std::max(options.number("--events") / kTurns / pending, 2.0) * kMeanStep;
  double events = 0;
  double seconds = 0;
  double heap_seconds = 0;
  for (int i = 0; i <= kTurns; ++i) {
    const Ticks until = positive((i + 1) * turn);
    const std::uint64_t before = simulation.event_count();
    std::uint64_t heap_events = 0;
    const double ours = benchmark::seconds_of([&] { simulation.run({.until = until}); });
    const double theirs = benchmark::seconds_of([&] { heap_events = heap.run(until); });
    if (heap_events != simulation.event_count() - before) {
      throw std::logic_error("the two kernels did not run the same events");
    }
    if (i > 0) {
      events += static_cast<double>(heap_events);
      seconds += ours;
      heap_seconds += theirs;
    }
  }
  return {{"events", events},
          {"events_per_second", events / seconds},
          {"heap_events_per_second", events / heap_seconds}};
}

Figures measure(const Options& options) {
  const std::map<std::string, Figures (*)(const Options&)> steps{
      {"exponential", measure_with<exponential_step>},
      {"ties", measure_with<equal_step>},
      {"two-scales", measure_with<two_scale_step>},
      {"heavy-tail", measure_with<heavy_step>}};
  if (!steps.contains(options.text("--steps"))) {
    throw std::invalid_argument("--steps must be exponential, ties, two-scales or heavy-tail");
  }
  return steps.at(options.text("--steps"))(options);
}

}  // namespace

int main(int argc, char** argv) {
  return benchmark::run(argc, argv,
                        {{"--pending", "1000"}, {"--steps", "exponential"}, {"--events", "1e7"}},
                        measure);
}
