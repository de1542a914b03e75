#include "queueing/markov_servers.hpp"

#include <fmt/format.h>

namespace tickwise::queueing {
namespace {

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

}  // namespace

std::optional<std::string> markov_obstacle(const Plan& plan) {
  for (const StationPlan& station : plan.stations) {
    if (const char* const obstacle = obstacle_at(station)) {
      return fmt::format("station \"{}\" {}", station.node->name, obstacle);
    }
    for (Index place = station.first_place; place < station.end_place(); ++place) {
      if (const char* const obstacle = obstacle_at(plan, plan.places[place])) {
        return fmt::format("{} {}", plan.describe(place), obstacle);
      }
    }
  }
  return std::nullopt;
}

MarkovServers::MarkovServers(Floor& floor) : floor_(&floor), by_place_(floor.places.size()) {
  for (const StationPlan& station : floor.plan->stations) {
    const Index first = count_of(stages_);
    for (Index place = station.first_place; place < station.end_place(); ++place) {
      const Phases& phases = *floor.places[place].service->phases();
      const Index count = count_of(phases.rates);
      by_place_[place] = {count_of(stages_), kNone, count == 1 ? nullptr : &phases};
      for (Index phase = 0; phase < count; ++phase) {
        const bool is_last = phases.next[phase].outcomes().front().value >= count;
        stages_.push_back(
            {phases.rates[phase] * station.node->speeds.front(), 0, 0, {}, place, phase, is_last});
      }
    }
    leaves_.push_back(
        {first, count_of(stages_) - first, station.first_place,
         !station.discipline.is_weighted() && station.node->load_speeds == std::vector{1.0}});
  }
  first_patience_ = count_of(stages_);
  for (Index place = 0; place < floor.places.size(); ++place) {
    if (const Distribution* const patience = floor.places[place].patience) {
      by_place_[place].patience = count_of(stages_);
      leaves_.push_back({count_of(stages_), 1});
      stages_.push_back({1 / patience->mean(), 0, 0, {}, place});
    }
  }
  stages_.emplace_back();  // for a pick that rounding takes to a last station with no stages
  tree_ = RateTree(count_of(leaves_));
}

void MarkovServers::stop(JobId id) {
  const Job& job = floor_->jobs[id];
  std::vector<JobId>& jobs = stages_[service_stage(job.place, job.phase)].jobs;
  *std::find(jobs.rbegin(), jobs.rend(), id) = jobs.back();
  jobs.pop_back();
}

double MarkovServers::rate_of(const Stage& stage) const {
  if (stage.phase == kNone) {
    return stage.rate * stage.waiting;
  }
  const Place& place = floor_->places[stage.place];
  return stage.rate * count_of(stage.jobs) * floor_->groups[place.group].share *
         floor_->load_speed(place.station);
}

void MarkovServers::refresh_fully(Index station) {
  double sum = 0;
  for (Stage& stage : std::span(stages_).subspan(leaves_[station].first, leaves_[station].count)) {
    stage.cumulative = sum += rate_of(stage);
  }
  tree_.set(station, sum);
}

void MarkovServers::count_impatient(Index place, double change) {
  const Index index = by_place_[place].patience;
  stages_[index].waiting += change;
  tree_.set(count_of(floor_->plan->stations) + index - first_patience_, rate_of(stages_[index]));
}

}  // namespace tickwise::queueing
