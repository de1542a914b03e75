#pragma once

#include <array>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "queueing/chance.hpp"
#include "queueing/standings.hpp"
#include "queueing/totals.hpp"

namespace tickwise::queueing {

/// Carries out one routing `Policy`.
class Dispatcher {
 public:
  /// `present` is by station and `seen` by place. Both stay current.
  Dispatcher(const Plan& plan, Index policy, std::span<const Index> present,
             std::span<const Totals> seen, Seed seed);

  /// Whether its choices depend on nothing but the jobs present.
  static bool is_memoryless(const Policy& policy);

  /// The place for the next job.
  Index choose(RandomStream& chance);
  /// For a policy that is memoryless.
  Index choose(Enumerator& chance);

  void hear_idle(Index station);

 private:
  struct Candidate {
    Index place;
    Index station;
    double servers;
    double mean_service;
  };
  static constexpr std::size_t kBuckets = 4;

  static std::vector<Candidate> candidates_of(const Plan& plan, Index policy, Seed seed);
  [[nodiscard]] std::vector<std::int64_t> first_scores() const;

  template <class Chance, class Cost>
  Index cheapest(std::span<const Index> targets, Chance& chance, Cost cost) const;
  /// Of `count` from `pool`, picked evenly.
  template <class Chance>
  Index best_of(std::span<const Index> pool, Index count, Chance& chance);
  Index best_by_weight(RandomStream& chance);
  Index from_pools(RandomStream& chance);
  Index from_idle(RandomStream& chance);
  Index by_observation(RandomStream& chance) const;

  [[nodiscard]] Index jobs_at(Index target) const { return present_[candidates_[target].station]; }
  [[nodiscard]] double cost_of(Index target) const;
  void list_idle(Index target, std::int64_t turn);
  void count_arrival(Index target);

  const Policy* policy_;
  std::span<const Index> present_;
  std::span<const Totals> seen_;
  std::vector<Candidate> candidates_;  ///< in random order but for round robin, which settles ties
  std::vector<Index> all_;             ///< 0, 1, 2, ...
  Index sample_size_;
  std::vector<Index> sample_;
  std::vector<Index> picks_;
  std::vector<Index> positions_;  ///< `all_`, except during a pick
  std::int64_t arrivals_ = 0;

  Standings standings_;
  std::array<std::vector<std::int64_t>, kBuckets> buckets_;

  std::unordered_map<Index, Index> by_station_;
  /// Minus the merit, the turn, and the target. One that is busy is dropped when it comes up.
  using Idle = std::tuple<std::int64_t, std::int64_t, Index>;
  std::set<Idle> idle_;
  std::vector<Idle> listings_;  ///< the latest of each target
  std::int64_t turns_ = 0;
};

}  // namespace tickwise::queueing
