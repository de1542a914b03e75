#pragma once

#include <string_view>
#include <vector>

#include "core/require.hpp"
#include "queueing/plan.hpp"

namespace tickwise::queueing {

// The rules of a network ask for chance through the functions here. A simulation passes a random
// stream. The solver passes an `Enumerator`, and so gets every outcome of the same code.

/// A stream for each place.
class Dice {
 public:
  Dice(const Plan& plan, Seed seed, std::string_view purpose) {
    streams_.reserve(plan.places.size());
    for (Index place = 0; place < plan.places.size(); ++place) {
      streams_.push_back(plan.stream(seed, place, purpose));
    }
  }

  RandomStream& operator[](Index place) { return streams_[place]; }

 private:
  std::vector<RandomStream> streams_;
};

/// Runs code once for each way that its random picks can fall.
class Enumerator {
 public:
  /// `run` must make the same picks when given the same answers.
  template <class Run>
  [[gnu::always_inline]] void for_each_outcome(Run run) {
    for (std::size_t outcomes = 0;; ++outcomes) {
      depth_ = 0;
      probability_ = 1;
      run();
      while (!path_.empty() && ++path_.back().taken == path_.back().count) {
        path_.pop_back();
      }
      if (path_.empty()) {
        return;
      }
      if (outcomes > kMaxOutcomes) {
        refuse("one step of the chain can fall in over a million ways");
      }
    }
  }

  /// Of the picks made so far in this run.
  [[nodiscard]] double probability() const { return probability_; }

  Enumerator& operator[](Index /*place*/) { return *this; }

  Index below(Index bound) {
    probability_ /= bound;
    return branch(bound);
  }

  Index pick(std::span<const Choice::Outcome> outcomes) {
    const Choice::Outcome& outcome = outcomes[branch(count_of(outcomes))];
    probability_ *= outcome.probability;
    return outcome.value;
  }

 private:
  static constexpr std::size_t kMaxOutcomes = 1'000'000;
  static constexpr std::size_t kMaxDepth = 1'000;

  struct Fork {
    Index taken;
    Index count;
  };

  Index branch(Index count) {
    if (count == 1) {
      return 0;
    }
    if (depth_ == path_.size()) {
      if (depth_ == kMaxDepth) {
        refuse("one step of the chain has no end of random choices, as in a loop of routers");
      }
      path_.push_back({0, count});
    }
    return path_[depth_++].taken;
  }

  std::vector<Fork> path_;
  std::size_t depth_ = 0;
  double probability_ = 1;
};

inline Index draw(RandomStream& chance, const Choice& choice) { return choice.draw(chance); }
inline Index draw(Enumerator& chance, const Choice& choice) {
  return chance.pick(choice.outcomes());
}

inline bool happens(RandomStream& chance, double odds) { return chance.uniform() < odds; }
inline bool happens(Enumerator& chance, double odds) {
  const std::array<Choice::Outcome, 2> outcomes{{{0, 1 - odds}, {1, odds}}};
  return odds >= 1 || (odds > 0 && chance.pick(outcomes) == 1);
}

/// One of `count` things that are alike.
inline Index any(RandomStream& chance, Index count) { return chance.below(count); }
inline Index any(Enumerator& /*chance*/, Index /*count*/) { return 0; }

/// One of `count` things, of which neighbours with the same `label` are alike.
template <class Label>
Index one_of(RandomStream& chance, Index count, Label /*label*/) {
  return chance.below(count);
}

template <class Label>
Index one_of(Enumerator& chance, Index count, Label label) {
  std::vector<Choice::Outcome> runs;
  for (Index i = 0; i < count; ++i) {
    if (i == 0 || label(i) != label(i - 1)) {
      runs.push_back({i, 0});
    }
    runs.back().probability += 1.0 / count;
  }
  return chance.pick(runs);
}

}  // namespace tickwise::queueing
