#pragma once

#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "queueing/plan.hpp"

namespace tickwise::queueing {

/// The arrivals of one class at one node. Its streams are its own, so every engine sees the same.
class Source {
 public:
  Source(const Plan& plan, const SourcePlan& source, Seed seed)
      : plan_(&source),
        gaps_(source.arrivals->gaps, plan.stream(seed, source.place, "arrivals")),
        sizes_(plan.stream(seed, source.place, "batches")) {}

  [[nodiscard]] Index place() const { return plan_->place; }
  [[nodiscard]] bool has_batches() const { return plan_->batch.outcomes().back().value > 1; }
  Index next_size() { return plan_->batch.draw(sizes_); }

  /// Infinite after the last.
  double next_time() {
    // Compensated (Kahan), or a long run of equal gaps would drift against equal services.
    const double gap = gaps_.next() - excess_;
    const double sum = clock_ + gap;
    excess_ = sum < kNever ? (sum - clock_) - gap : 0;
    clock_ = std::max(clock_, sum);
    return paced(clock_);
  }

  /// Use either this or `next_time`.
  void next_times(std::span<double> times) {
    gaps_.fill(times);
    double clock = clock_;
    for (double& time : times) {
      time = clock += time;
    }
    clock_ = clock;
    if (plan_->arrivals->pace) {
      for (double& time : times) {
        time = paced(time);
      }
    }
  }

 private:
  [[nodiscard]] double paced(double clock) const {
    const std::optional<Schedule>& pace = plan_->arrivals->pace;
    return pace ? pace->time_of(clock / plan_->arrivals->gaps.mean()) : clock;
  }

  const SourcePlan* plan_;
  Draws gaps_;
  RandomStream sizes_;
  double clock_ = 0;  ///< the sum of the gaps
  double excess_ = 0;
};

/// The arrivals of a whole network, in order of time.
class Sources {
 public:
  Sources(const Plan& plan, Seed seed) {
    due_.emplace(kNever, kNone);
    for (const SourcePlan& source : plan.sources) {
      const double first = sources_.emplace_back(plan, source, seed).next_time();
      due_.emplace(first, count_of(sources_) - 1);
    }
    first_ = due_.top();
    due_.pop();
  }

  [[nodiscard]] double next_time() const { return first_.first; }

  /// The place and the number of the jobs that arrive at `next_time`, which must be finite.
  std::pair<Index, Index> pop() {
    Source& source = sources_[first_.second];
    first_.first = source.next_time();
    if (due_.top() < first_) {
      due_.push(std::exchange(first_, Due(due_.top())));
      due_.pop();
    }
    return {source.place(), source.next_size()};
  }

 private:
  using Due = std::pair<double, Index>;

  std::vector<Source> sources_;
  Due first_;  ///< kept out of the heap, so that a lone source never touches it
  std::priority_queue<Due, std::vector<Due>, std::greater<>> due_;
};

}  // namespace tickwise::queueing
