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

/// Likewise for the sampler, whose rates must also fit in fixed point to six digits at the least.
std::optional<std::string> sampler_obstacle(const Plan& plan);

/// Service as exponential phases. A *stage* is one phase of one place, or the patience of a place.
/// Each has a rate, and the next event is one of them picked in proportion.
class MarkovServers {
 public:
  struct alignas(64) Stage {
    std::vector<JobId> jobs;  ///< of a service stage
    Weight weight = 0;        ///< of one job, at full share and a load speed of 1
    Weight* load = nullptr;   ///< that of all its jobs, in its leaf
    Index place = 0;
    Index phase = kNone;  ///< `kNone` for patience
    Index waiting = 0;    ///< the jobs of a patience stage
    bool is_last = true;  ///< nothing but the end of service follows
    double rate = 0;      ///< `weight`, exactly and by the second
  };

  explicit MarkovServers(Floor& floor);
  MarkovServers(const MarkovServers&) = delete;
  MarkovServers& operator=(const MarkovServers&) = delete;
  ~MarkovServers() = default;

  // For `Queues`.

  void prepare(JobId id, Index /*place*/) { floor_->jobs[id].phase = kNone; }
  static void skip(Index /*place*/) {}
  static void vacate(JobId /*id*/, Index /*station*/) {}

  template <class Chances>
  [[gnu::always_inline]] void start(JobId id, Index place, Chances& dice) {
    Job& job = floor_->jobs[id];
    const PlaceStages& stages = by_place_[place];
    if (stages.phases == nullptr) [[likely]] {
      job.phase = 0;
      add_job(stages.first, id);
    } else {
      job.phase = job.phase == kNone ? draw(dice[place], stages.phases->first) : job.phase;
      add_job(stages.first + job.phase, id);
    }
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
    set_weight(station, leaf.is_simple ? leaf.loads.total() : weigh(leaf));
  }

  /// For a station that shares its servers. If they are not weighted, each job gets `share`.
  [[gnu::always_inline]] void refresh(Index station, double share) {
    const Leaf& leaf = leaves_[station];
    set_weight(station, leaf.is_simple
                            ? static_cast<Weight>(share * static_cast<double>(leaf.loads.total()))
                            : weigh(leaf));
  }

  // For the sampler and the solver.

  /// The mean time until the next event. It is infinite if nothing can happen.
  [[nodiscard]] double mean_gap() const { return scale_ / static_cast<double>(tree_.total()); }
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

  /// The stage of the next event, if there can be one.
  [[nodiscard, gnu::always_inline]] Stage& pick(RandomStream& stream) {
    const Leaf& leaf = leaves_[tree_.pick(stream())];
    const std::uint64_t bits = stream();
    if (!leaf.is_simple) [[unlikely]] {
      return pick_from(leaf, bits);
    }
    Weight point = point_below(leaf.loads.total(), bits);
    return stages_[leaf.first + leaf.loads.find(point)];
  }

  /// Ends the phase of one of a stage's jobs. Returns the job if that ends its service.
  template <class Chance>
  [[gnu::always_inline]] JobId advance(Stage& stage, Chance& chance) {
    JobId& slot = stage.jobs[any(chance, count_of(stage.jobs))];
    const JobId id = std::exchange(slot, stage.jobs.back());
    stage.jobs.pop_back();
    *stage.load -= stage.weight;
    if (stage.is_last) [[likely]] {
      return id;
    }
    const PlaceStages& stages = by_place_[stage.place];
    const Index phase = draw(chance, stages.phases->next[stage.phase]);
    if (phase >= stages.phases->rates.size()) {
      return id;
    }
    floor_->jobs[id].phase = phase;
    add_job(stages.first + phase, id);
    const Place& place = floor_->places[stage.place];
    refresh(place.station, floor_->groups[place.group].share);
    return kNone;
  }

 private:
  /// The leaves of the tree are the stations, and then the patience stages.
  struct alignas(64) Leaf {
    FourWeights loads;  ///< meaningless unless it is simple
    Weight weight = 0;
    Index first = 0;
    Index count = 0;
    bool is_simple = false;  ///< up to four stages, in one group, with no load speeds
  };
  struct PlaceStages {
    Index first = 0;
    Index patience = kNone;
    const Phases* phases = nullptr;  ///< null if there is only one
  };

  [[gnu::always_inline]] void add_job(Index stage, JobId id) {
    stages_[stage].jobs.push_back(id);
    *stages_[stage].load += stages_[stage].weight;
  }
  [[gnu::always_inline]] void set_weight(Index leaf, Weight weight) {
    tree_.add(leaf, weight - std::exchange(leaves_[leaf].weight, weight));
  }
  [[nodiscard]] Weight weight_of(const Stage& stage) const;
  [[nodiscard]] Weight weigh(const Leaf& leaf) const;
  Stage& pick_from(const Leaf& leaf, std::uint64_t bits);
  void count_impatient(Index place, int change);

  Floor* floor_;
  std::vector<Stage> stages_;
  std::vector<Leaf> leaves_;
  std::vector<PlaceStages> by_place_;
  Index first_patience_ = 0;
  double scale_;  ///< the weight of a rate of 1
  RateTree tree_{1};
};

/// The job whose patience ends, of those in a patience stage.
template <class Queues, class Chance>
JobId pick_impatient(Queues& queues, const MarkovServers::Stage& stage, Chance& chance) {
  const Floor& floor = queues.floor;
  const Index station = floor.places[stage.place].station;
  const Index count = stage.waiting;
  const bool is_alone = count == queues.line(station).size();
  Index skip = is_alone ? any(chance, count) : chance.below(count);
  const std::vector<JobId> line =
      queues.line(station).list(floor.jobs, is_alone ? skip + 1 : kNone);
  return *std::ranges::find_if(
      line, [&](JobId id) { return floor.jobs[id].place == stage.place && skip-- == 0; });
}

}  // namespace tickwise::queueing
