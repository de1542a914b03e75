#include "queueing/dispatcher.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tickwise::queueing {
namespace {

using Merit = Policy::Merit;
using Rule = Policy::Rule;

}  // namespace

std::vector<Dispatcher::Candidate> Dispatcher::candidates_of(const Plan& plan, Index policy,
                                                             Seed seed) {
  const auto [description, from] = plan.policies[policy];
  RandomStream stream = plan.stream(seed, from, "ties");
  std::vector<Candidate> candidates;
  for (const Choice::Outcome& branch : plan.places[from].branches) {
    const Place& place = plan.places[branch.value];
    const Index servers = place.station == kNone ? 1 : plan.stations[place.station].servers;
    candidates.push_back({branch.value, place.station, 1.0 * servers, place.mean_service});
    if (description->rule != Rule::round_robin) {
      std::swap(candidates.back(), candidates[stream.below(count_of(candidates))]);
    }
  }
  return candidates;
}

std::vector<std::int64_t> Dispatcher::first_scores() const {
  std::vector<std::int64_t> scores(candidates_.size(), 1);
  if (policy_->merit == Merit::speed) {
    const auto rate_of = [](const Candidate& it) {
      return it.servers / std::max(it.mean_service, 1e-200);
    };
    const double fastest = rate_of(std::ranges::max(candidates_, {}, rate_of));
    std::ranges::transform(candidates_, scores.begin(), [&](const Candidate& it) {
      return 1 + std::llround(rate_of(it) / fastest * 0x1p32);
    });
  }
  return scores;
}

Dispatcher::Dispatcher(const Plan& plan, Index policy, std::span<const Index> present,
                       std::span<const Totals> seen, Seed seed)
    : policy_(plan.policies[policy].first),
      present_(present),
      seen_(seen),
      candidates_(candidates_of(plan, policy, seed)),
      all_(candidates_.size()),
      sample_size_(static_cast<Index>(policy_->sample.value_or(
          policy_->rule == Rule::two_pools ? policy_->fast_pool : std::ssize(all_)))),
      standings_(first_scores()),
      listings_(all_.size()) {
  std::ranges::iota(all_, 0U);
  positions_ = all_;
  for (Index target = 0; policy_->rule == Rule::idle_queue && target < all_.size(); ++target) {
    by_station_.emplace(candidates_[target].station, target);
    list_idle(target, ++turns_);
  }
  if (policy_->memory) {
    buckets_.fill(std::vector<std::int64_t>(all_.size()));
  }
}

bool Dispatcher::is_memoryless(const Policy& policy) {
  return (policy.rule == Rule::shortest_queue && policy.merit == Merit::none) ||
         (policy.rule == Rule::shortest_delay && policy.merit != Merit::accomplishment);
}

double Dispatcher::cost_of(Index target) const {
  const double jobs = jobs_at(target);
  if (policy_->rule != Rule::shortest_delay) {
    return jobs;
  }
  if (policy_->merit == Merit::accomplishment) {
    const bool trusts = arrivals_ >= policy_->easing;
    return (jobs + 1) / (trusts ? static_cast<double>(standings_.score(target)) : 1);
  }
  const Candidate& it = candidates_[target];
  return std::max(1.0, (jobs + 1) / it.servers) * it.mean_service;
}

template <class Chance, class Cost>
Index Dispatcher::cheapest(std::span<const Index> targets, Chance& chance, Cost cost) const {
  auto least = cost(targets.front());
  Index ties = 0;
  for (const Index target : targets) {
    const auto own = cost(target);
    ties = own < least ? 1 : ties + Index{own == least};
    least = std::min(least, own);
  }
  Index skip = chance.below(ties);
  return *std::ranges::find_if(targets, [&](Index it) { return cost(it) == least && skip-- == 0; });
}

template <class Chance>
Index Dispatcher::best_of(std::span<const Index> pool, Index count, Chance& chance) {
  if (count < pool.size()) {
    // The start of a shuffle, which is then undone.
    sample_.resize(count);
    picks_.resize(count);
    for (Index i = 0; i < count; ++i) {
      picks_[i] = i + chance.below(count_of(pool) - i);
      sample_[i] = pool[std::exchange(positions_[picks_[i]], positions_[i])];
    }
    for (const Index pick : picks_) {
      positions_[pick] = pick;
    }
    pool = sample_;
  }
  return cheapest(pool, chance, [&](Index it) { return cost_of(it); });
}

Index Dispatcher::best_by_weight(RandomStream& chance) {
  sample_.resize(sample_size_);
  for (Index& target : sample_) {
    const auto total = static_cast<std::uint64_t>(standings_.total());
    target = standings_.at(static_cast<std::int64_t>((detail::Uint128{chance()} * total) >> 64U));
    standings_.set_aside(target);
  }
  for (const Index target : sample_) {
    standings_.put_back(target);
  }
  return cheapest(sample_, chance, [&](Index it) { return jobs_at(it); });
}

Index Dispatcher::from_pools(RandomStream& chance) {
  const std::span<const Index> ranking = standings_.ranking();
  const auto split = static_cast<std::size_t>(policy_->fast_pool);
  const auto slow_sample = static_cast<Index>(policy_->slow_sample);
  const Index fast = best_of(ranking.first(split), sample_size_, chance);
  const Index slow = best_of(ranking.subspan(split), slow_sample, chance);
  if (!policy_->slow_if_idle || !policy_->fast_if_busy) {
    return cheapest(std::array{fast, slow}, chance, [&](Index it) { return jobs_at(it); });
  }
  if (jobs_at(fast) == 0) {
    return fast;
  }
  const double odds = jobs_at(slow) == 0 ? 1 - *policy_->slow_if_idle : *policy_->fast_if_busy;
  return happens(chance, odds) ? fast : slow;
}

void Dispatcher::hear_idle(Index station) { list_idle(by_station_.at(station), ++turns_); }

void Dispatcher::list_idle(Index target, std::int64_t turn) {
  idle_.erase(listings_[target]);
  listings_[target] = {-standings_.score(target), turn, target};
  idle_.insert(listings_[target]);
}

Index Dispatcher::from_idle(RandomStream& chance) {
  for (; !idle_.empty(); idle_.erase(idle_.begin())) {
    const Index target = std::get<2>(*idle_.begin());
    if (jobs_at(target) == 0) {
      return target;  // it stays listed for now, in case the job never gets there
    }
  }
  return chance.below(count_of(all_));
}

Index Dispatcher::by_observation(RandomStream& chance) const {
  return cheapest(all_, chance, [&](Index target) {
    const Totals& seen = seen_[candidates_[target].place];
    const double mean = policy_->rule == Rule::fastest_service
                            ? (seen.response - seen.waiting) / std::max(seen.finished, 1.0)
                            : seen.response / std::max(seen.finished + seen.abandoned, 1.0);
    return std::pair(policy_->idle_first && jobs_at(target) > 0, mean);
  });
}

void Dispatcher::count_arrival(Index target) {
  standings_.increment(target);
  if (!policy_->memory) {
    return;
  }
  const std::int64_t length = *policy_->memory / std::int64_t{kBuckets};
  const auto bucket = static_cast<std::size_t>(arrivals_ / length);
  ++buckets_[bucket % kBuckets][target];
  if ((arrivals_ + 1) % length != 0) {
    return;
  }
  std::vector<std::int64_t>& oldest = buckets_[(bucket + 1) % kBuckets];
  std::vector<std::int64_t> scores(all_.size());
  for (const Index it : all_) {
    scores[it] = standings_.score(it) - std::exchange(oldest[it], 0);
  }
  standings_ = Standings(std::move(scores));
  for (const auto& [merit, turn, it] : std::exchange(idle_, {})) {
    list_idle(it, turn);
  }
}

Index Dispatcher::choose(RandomStream& chance) {
  Index target = 0;
  switch (policy_->rule) {
    case Rule::round_robin:
      target = static_cast<Index>(arrivals_ % std::ssize(all_));
      break;
    case Rule::idle_queue:
      target = from_idle(chance);
      break;
    case Rule::two_pools:
      target = from_pools(chance);
      break;
    case Rule::fastest_service:
    case Rule::shortest_response:
      target = by_observation(chance);
      break;
    case Rule::shortest_queue:
    case Rule::shortest_delay:
      target = policy_->rule == Rule::shortest_queue && policy_->merit != Merit::none
                   ? best_by_weight(chance)
                   : best_of(all_, sample_size_, chance);
  }
  if (policy_->merit == Merit::accomplishment) {
    count_arrival(target);
  }
  ++arrivals_;
  return candidates_[target].place;
}

Index Dispatcher::choose(Enumerator& chance) {
  return candidates_[best_of(all_, sample_size_, chance)].place;
}

}  // namespace tickwise::queueing
