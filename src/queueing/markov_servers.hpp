#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "queueing/chance.hpp"
#include "queueing/floor.hpp"
#include "queueing/rate_tree.hpp"

namespace tickwise::queueing {

/// Why the stations of a network are not a Markov chain, if they are not.
std::optional<std::string> markov_obstacle(const Plan& plan);

/// Service as exponential phases. A *stage* is one phase of one place, or the patience of a place.
/// Each has a rate, and the next event is one of them picked in proportion.
class MarkovServers {
 public:
  struct Stage {
    double rate = 0;          ///< of one job, at full share and a load speed of 1
    double waiting = 0;       ///< the jobs of a patience stage
    double cumulative = 0;    ///< the rates of its leaf's stages, up to and with its own
    std::vector<JobId> jobs;  ///< of a service stage
    Index place = 0;
    Index phase = kNone;  ///< `kNone` for patience
    bool is_last = true;  ///< nothing but the end of service follows
  };

  explicit MarkovServers(Floor& floor);

  // For `Queues`.

  void prepare(JobId id) { floor_->jobs[id].phase = kNone; }
  static void skip(Index /*place*/) {}
  static void vacate(JobId /*id*/) {}

  template <class Chances>
  [[gnu::always_inline]] void start(JobId id, Chances& dice) {
    Job& job = floor_->jobs[id];
    const PlaceStages& stages = by_place_[job.place];
    if (stages.phases == nullptr) {
      job.phase = 0;
    } else if (job.phase == kNone) {
      job.phase = draw(dice[job.place], stages.phases->first);
    }
    stages_[stages.first + job.phase].jobs.push_back(id);
  }

  void stop(JobId id);
  void start_patience(JobId id) { count_impatient(floor_->jobs[id].place, 1); }
  void end_patience(JobId id) { count_impatient(floor_->jobs[id].place, -1); }

  template <class Visit>
  void for_each_serving(Index station, Visit visit) const {
    for (const Stage& stage : stages_of(station)) {
      std::ranges::for_each(stage.jobs, visit);
    }
  }

  [[gnu::always_inline]] void refresh(Index station) {
    const Leaf& leaf = leaves_[station];
    if (!leaf.is_simple) {
      refresh_fully(station);
      return;
    }
    const double share = floor_->groups[leaf.group].share;
    double sum = 0;
    for (Stage& stage : std::span(stages_).subspan(leaf.first, leaf.count)) {
      sum += stage.rate * static_cast<double>(std::ssize(stage.jobs));
      stage.cumulative = sum * share;
    }
    tree_.set(station, sum * share);
  }

  // For the sampler and the solver.

  [[nodiscard]] double total_rate() const { return tree_.total(); }
  [[nodiscard]] Stage& stage(Index index) { return stages_[index]; }
  [[nodiscard]] Index service_stage(Index place, Index phase) const {
    return by_place_[place].first + phase;
  }
  /// `kNone` if the place has none.
  [[nodiscard]] Index patience_stage(Index place) const { return by_place_[place].patience; }
  /// Those of service.
  [[nodiscard]] std::span<const Stage> stages_of(Index station) const {
    return std::span(stages_).subspan(leaves_[station].first, leaves_[station].count);
  }
  [[nodiscard]] double rate_of(const Stage& stage) const;

  /// The stage that `point`, below the total rate, falls in. By rounding, it may have no jobs.
  [[nodiscard, gnu::always_inline]] Stage& find(double point) {
    const auto [index, rest] = tree_.find(point);
    const Leaf& leaf = leaves_[std::min(index, count_of(leaves_) - 1)];
    Index stage = leaf.first;
    for (Index i = 1; i < leaf.count; ++i) {
      stage += Index{rest >= stages_[leaf.first + i - 1].cumulative};
    }
    return stages_[stage];
  }

  /// Ends the phase of one of a stage's jobs. Returns the job if that ends its service.
  template <class Chance>
  [[gnu::always_inline]] JobId advance(Stage& stage, Chance& chance) {
    JobId& slot = stage.jobs[any(chance, count_of(stage.jobs))];
    const JobId id = std::exchange(slot, stage.jobs.back());
    stage.jobs.pop_back();
    if (stage.is_last) [[likely]] {
      return id;
    }
    const PlaceStages& stages = by_place_[stage.place];
    const Index phase = draw(chance, stages.phases->next[stage.phase]);
    if (phase >= stages.phases->rates.size()) {
      return id;
    }
    floor_->jobs[id].phase = phase;
    stages_[stages.first + phase].jobs.push_back(id);
    refresh_fully(floor_->places[stage.place].station);
    return kNone;
  }

 private:
  /// The leaves of the tree are the stations, and then the patience stages.
  struct Leaf {
    Index first = 0;
    Index count = 0;
    Index group = 0;
    bool is_simple = false;  ///< one group, and no load speeds
  };
  struct PlaceStages {
    Index first = 0;
    Index patience = kNone;
    const Phases* phases = nullptr;  ///< null if there is only one
  };

  void refresh_fully(Index station);
  void count_impatient(Index place, double change);

  Floor* floor_;
  std::vector<Stage> stages_;
  std::vector<Leaf> leaves_;
  std::vector<PlaceStages> by_place_;
  Index first_patience_ = 0;
  RateTree tree_{1};
};

/// The job whose patience ends, of those in a patience stage.
template <class Queues, class Chance>
JobId pick_impatient(Queues& queues, const MarkovServers::Stage& stage, Chance& chance) {
  const Floor& floor = queues.floor;
  const Index station = floor.places[stage.place].station;
  const auto count = static_cast<Index>(stage.waiting);
  const bool is_alone = count == queues.line(station).size();
  Index skip = is_alone ? any(chance, count) : chance.below(count);
  const std::vector<JobId> line =
      queues.line(station).list(floor.jobs, is_alone ? skip + 1 : kNone);
  return *std::ranges::find_if(
      line, [&](JobId id) { return floor.jobs[id].place == stage.place && skip-- == 0; });
}

}  // namespace tickwise::queueing
