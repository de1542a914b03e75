#include "queueing/markov_servers.hpp"

#include "core/formatted.hpp"

namespace tickwise::queueing {
namespace {

constexpr double kTopWeight = 0x1p62;

const char* obstacle_at(const StationPlan& station) {
  if (station.discipline.ranks_by_size()) {
    return "goes by the sizes of jobs";
  }
  if (station.node->shifts) {
    return "has a schedule";
  }
  return station.has_unequal_speeds() ? "has servers of unequal speeds" : nullptr;
}

const char* obstacle_at(const Plan& plan, const Place& place) {
  if (place.service->phases() == nullptr || place.service->is_correlated()) {
    return "has a service time that is neither exponential nor of phase type, with up to 100 "
           "phases";
  }
  if (place.patience != nullptr && !place.patience->is_exponential()) {
    return "has a patience that is not exponential";
  }
  if (place.patience != nullptr && plan.stations[place.station].discipline.preempts) {
    return "has a patience at a station that preempts";
  }
  return nullptr;
}

/// The most that all rates can sum to, and the least rate of one job on a whole server.
std::pair<double, double> rate_range(const Plan& plan) {
  double jobs =
      std::ranges::all_of(plan.places,
                          [](const Place& it) { return it.is_closed && it.kind != NodeKind::fork; })
          ? 0
          : 2.0 * kMaxJobs;
  for (const auto& entry : plan.initial) {
    jobs += static_cast<double>(entry.second);
  }
  double most = 0;
  double least = kNever;
  for (const StationPlan& station : plan.stations) {
    const auto [slowest, fastest] = std::ranges::minmax(station.node->load_speeds);
    // The load of a simple leaf counts every job in full, before any sharing.
    const double served =
        station.discipline.sharing == Discipline::Sharing::none ? station.servers : jobs;
    double top = 0;
    for (const Place& place : plan.places_of(station)) {
      const auto [low, high] = std::ranges::minmax(place.service->phases()->rates);
      const double giving_up = place.patience == nullptr ? 0 : 1 / place.patience->mean();
      const double speed = station.node->speeds.front();
      top = std::max(top, (served * high * speed * std::max(fastest, 1.0)) + (jobs * giving_up));
      least = std::min({least, low * speed * slowest, giving_up > 0 ? giving_up : kNever});
    }
    most += top;
  }
  return {most, least};
}

}  // namespace

std::optional<std::string> markov_obstacle(const Plan& plan) {
  for (const StationPlan& station : plan.stations) {
    if (const char* const obstacle = obstacle_at(station)) {
      return formatted("station \"{}\" {}", station.node->name, obstacle);
    }
    for (Index place = station.first_place; place < station.end_place(); ++place) {
      if (const char* const obstacle = obstacle_at(plan, plan.places[place])) {
        return formatted("{} {}", plan.describe(place), obstacle);
      }
    }
  }
  return std::nullopt;
}

std::optional<std::string> sampler_obstacle(const Plan& plan) {
  if (std::optional<std::string> obstacle = markov_obstacle(plan)) {
    return obstacle;
  }
  const auto [most, least] = rate_range(plan);
  return least / most * kTopWeight < 1e6 ? std::optional<std::string>("its rates are too far apart")
                                         : std::nullopt;
}

MarkovServers::MarkovServers(Floor& floor)
    : floor_(&floor),
      by_place_(floor.places.size()),
      scale_(kTopWeight / std::max(rate_range(*floor.plan).first, 1e-200)) {
  const auto add_stage = [&](double rate, Index place, Index phase, bool is_last) {
    stages_.push_back({{}, std::llround(rate * scale_), nullptr, place, phase, 0, is_last, rate});
  };
  for (const StationPlan& station : floor.plan->stations) {
    const Index first = count_of(stages_);
    for (Index place = station.first_place; place < station.end_place(); ++place) {
      const Phases& phases = *floor.places[place].service->phases();
      const Index count = count_of(phases.rates);
      by_place_[place] = {count_of(stages_), kNone, count == 1 ? nullptr : &phases};
      for (Index phase = 0; phase < count; ++phase) {
        const bool is_last = phases.next[phase].outcomes().front().value >= count;
        add_stage(phases.rates[phase] * station.node->speeds.front(), place, phase, is_last);
      }
    }
    const Index count = count_of(stages_) - first;
    leaves_.push_back({{},
                       0,
                       first,
                       count,
                       count <= FourWeights::kWays && !station.discipline.is_weighted() &&
                           !station.has_load_speeds()});
  }
  first_patience_ = count_of(stages_);
  for (Index place = 0; place < floor.places.size(); ++place) {
    if (const Distribution* const patience = floor.places[place].patience) {
      by_place_[place].patience = count_of(stages_);
      leaves_.push_back({{}, 0, count_of(stages_), 1});
      add_stage(1 / patience->mean(), place, kNone, /*is_last=*/true);
    }
  }
  for (Leaf& leaf : leaves_) {
    for (Index i = 0; i < leaf.count; ++i) {
      stages_[leaf.first + i].load = &leaf.loads.weights.at(i % FourWeights::kWays);
    }
  }
  tree_ = RateTree(count_of(leaves_));
}

void MarkovServers::stop(JobId id) {
  const Job& job = floor_->jobs[id];
  Stage& stage = stages_[service_stage(job.place, job.phase)];
  *std::ranges::find(stage.jobs.rbegin(), stage.jobs.rend(), id) = stage.jobs.back();
  stage.jobs.pop_back();
  *stage.load -= stage.weight;
}

double MarkovServers::rate_of(const Stage& stage) const {
  if (stage.phase == kNone) {
    return stage.rate * stage.waiting;
  }
  const Place& place = floor_->places[stage.place];
  return stage.rate * count_of(stage.jobs) * floor_->groups[place.group].share *
         floor_->load_speed(place.station);
}

Weight MarkovServers::weight_of(const Stage& stage) const {
  return static_cast<Weight>(rate_of(stage) * scale_);
}

Weight MarkovServers::weigh(const Leaf& leaf) const {
  Weight sum = 0;
  for (const Stage& stage : std::span(stages_).subspan(leaf.first, leaf.count)) {
    sum += weight_of(stage);
  }
  return sum;
}

MarkovServers::Stage& MarkovServers::pick_from(const Leaf& leaf, std::uint64_t bits) {
  Weight point = point_below(leaf.weight, bits);
  Index index = leaf.first;
  while ((point -= weight_of(stages_[index])) >= 0) {
    ++index;
  }
  return stages_[index];
}

void MarkovServers::count_impatient(Index place, int change) {
  const Index index = by_place_[place].patience;
  stages_[index].waiting += static_cast<Index>(change);
  set_weight(count_of(floor_->plan->stations) + index - first_patience_, weight_of(stages_[index]));
}

}  // namespace tickwise::queueing
