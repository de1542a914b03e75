// Whether a network is a finite chain, and about how large, without building it.

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/formatted.hpp"
#include "queueing/dispatcher.hpp"
#include "queueing/exact.hpp"
#include "queueing/markov_servers.hpp"

namespace tickwise::queueing {
namespace {

double log_factorial(double n) {
  int sign = 0;
  return lgamma_r(n + 1, &sign);
}

/// Of the ways to give `jobs` that are alike one of `kinds` each.
double log_multisets(double jobs, double kinds) {
  return jobs == 0
             ? 0
             : log_factorial(jobs + kinds - 1) - log_factorial(jobs) - log_factorial(kinds - 1);
}

/// How many open jobs of the place's class its station can hold. Infinite if they can pile up,
/// there or in front of it.
double room_at(const Plan& plan, const Place& place) {
  double room = kNever;
  if (place.balking != nullptr) {
    const auto sure = std::ranges::find_if(*place.balking, [](double it) { return it >= 1; });
    room = sure == place.balking->end() ? room : static_cast<double>(sure - place.balking->begin());
  }
  bool waits = false;
  if (const auto limit = plan.region_limit(place)) {
    waits = limit->second != Overflow::drop;
    room = std::min(room, static_cast<double>(limit->first));
  }
  if (place.station != kNone && plan.stations[place.station].capacity != kNone) {
    waits = waits || (place.node->when_full == Overflow::wait && room == kNever);
    room = std::min<double>(room, plan.stations[place.station].capacity);
  }
  if (waits) {
    return kNever;
  }
  return place.station == kNone ? 0 : room;
}

/// Of the states of a station that holds so many jobs of each of its places.
double log_arrangements(const Plan& plan, const StationPlan& station,
                        const std::vector<double>& jobs) {
  const double total = std::ranges::fold_left(jobs, 0.0, std::plus());
  const bool has_line =
      station.discipline.sharing == Discipline::Sharing::none && total > station.servers;
  const double served = has_line ? station.servers / total : 1;
  double ways = 0;
  double kinds = 0;
  std::map<double, double> ranks;
  double orders = 0;
  for (Index i = 0; i < jobs.size(); ++i) {
    const Place& place = plan.places[station.first_place + i];
    ways += log_multisets(jobs[i] * served, count_of(place.service->phases()->rates));
    kinds += jobs[i] > 0 ? 1 : 0;
    ranks[place.rank] += jobs[i];
    orders -= log_factorial(jobs[i]);
  }
  for (const auto& entry : ranks) {
    orders += log_factorial(entry.second);
  }
  if (!has_line) {
    return ways;
  }
  const double seats = std::min<double>(station.servers, total - station.servers);
  const double who_is_served = station.discipline.preempts ? 0 : log_multisets(seats, kinds);
  if (station.discipline.order == Discipline::Order::random || ranks.size() > 1) {
    ways += who_is_served;
  }
  return ways + (station.discipline.order == Discipline::Order::random
                     ? 0
                     : orders * (total - station.servers + 1) / total);
}

/// Spreads jobs over bins so that every way is equally likely, and returns how many ways there are.
double log_spread(RandomStream& stream, double jobs, std::span<const Index> bins,
                  std::vector<double>& counts) {
  std::vector<double> cuts{0, jobs};
  while (cuts.size() < bins.size() + 1) {
    cuts.push_back(std::floor(stream.uniform() * (jobs + 1)));
  }
  std::ranges::sort(cuts);
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    counts[bins[bin]] += cuts[bin + 1] - cuts[bin];
  }
  return log_multisets(jobs, count_of(bins));
}

/// Jobs to spread over places. The last bin of an open group stands for those that are not there.
struct Group {
  double jobs = 0;
  std::vector<Index> bins;
};

std::vector<Group> groups_of(const Plan& plan) {
  const Index nowhere = count_of(plan.places);
  std::map<std::vector<Index>, double> closed;
  for (const auto& [place, jobs] : plan.initial) {
    if (plan.places[place].is_closed) {
      std::vector<Index> bins;
      const std::vector<bool> reached = plan.reached_from({place});
      for (Index other = 0; other < nowhere; ++other) {
        if (reached[other] && plan.places[other].station != kNone) {
          bins.push_back(other);
        }
      }
      closed[bins] += static_cast<double>(jobs);
    }
  }
  std::map<Index, Group> open;  // by gate
  for (Index index = 0; index < nowhere; ++index) {
    const Place& place = plan.places[index];
    if (place.station != kNone && !place.is_closed && plan.is_reached[index] &&
        !plan.sources.empty()) {
      const bool is_own = plan.stations[place.station].capacity != kNone || place.region == kNone;
      Group& group = open[is_own ? place.station : count_of(plan.stations) + place.region];
      group.jobs = std::max(group.jobs, room_at(plan, place));
      group.bins.push_back(index);
    }
  }
  std::vector<Group> groups;
  groups.reserve(closed.size() + open.size());
  for (const auto& [bins, jobs] : closed) {
    groups.push_back({jobs, bins});
  }
  for (auto& entry : open) {
    entry.second.bins.push_back(nowhere);
    groups.push_back(std::move(entry.second));
  }
  return groups;
}

}  // namespace

std::optional<std::string> chain_obstacle(const Plan& plan) {
  for (const SourcePlan& source : plan.sources) {
    if (source.arrivals->gaps.phases() == nullptr || source.arrivals->pace) {
      return formatted("the arrivals of {} are not steady and Poisson, of phase type or a MAP",
                       plan.describe(source.place));
    }
  }
  if (std::optional<std::string> obstacle = markov_obstacle(plan)) {
    return obstacle;
  }
  std::vector<Index> inlets(plan.sources.size());
  std::ranges::transform(plan.sources, inlets.begin(), &SourcePlan::place);
  const std::vector<bool> is_fed = plan.reached_from(std::move(inlets));
  for (Index index = 0; index < plan.places.size(); ++index) {
    const Place& place = plan.places[index];
    const char* obstacle = nullptr;
    if (place.kind == NodeKind::fork) {
      obstacle = "forks";
    } else if (place.policy != kNone &&
               !Dispatcher::is_memoryless(*plan.policies[place.policy].first)) {
      obstacle = "is routed by a policy other than plain shortest queue or delay";
    } else if (place.station != kNone &&
               plan.classes[place.job_class].description->random_priority) {
      obstacle = "has random priorities";
    } else if (is_fed[index] && room_at(plan, place) == kNever) {
      obstacle = "can queue without limit, so give the station a capacity";
    }
    if (obstacle != nullptr && plan.is_reached[index]) {
      return formatted("{} {}", plan.describe(index), obstacle);
    }
  }
  return std::nullopt;
}

double estimate_states(const Plan& plan) {
  // The ways to spread the jobs over the places, times the mean number of states that one has.
  const std::vector<Group> groups = groups_of(plan);
  const std::size_t samples = std::clamp<std::size_t>(100'000 / plan.places.size(), 1, 2'000);
  RandomStream stream({}, "states");
  double sum = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    std::vector<double> counts(plan.places.size() + 1);
    double ways = 0;
    for (const Group& group : groups) {
      ways += log_spread(stream, group.jobs, group.bins, counts);
    }
    for (const StationPlan& station : plan.stations) {
      const auto first = counts.begin() + station.first_place;
      const std::vector<double> jobs(first, first + station.place_count);
      const bool fits = std::ranges::fold_left(jobs, 0.0, std::plus()) <= station.capacity;
      ways += fits ? log_arrangements(plan, station, jobs) : -kNever;
    }
    sum += std::exp(std::min(ways, 690.0));
  }
  for (const SourcePlan& source : plan.sources) {
    sum *= count_of(source.arrivals->gaps.phases()->rates);
  }
  return sum / static_cast<double>(samples);
}

}  // namespace tickwise::queueing
