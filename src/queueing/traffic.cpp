#include "queueing/traffic.hpp"

#include "queueing/linear.hpp"

namespace tickwise::queueing {

std::vector<std::vector<double>> solve_traffic(const Plan& plan,
                                               std::vector<std::vector<double>> inflows,
                                               const std::function<bool(Index)>& passes_on) {
  std::vector<MatrixEntry> entries;
  for (Index place = 0; place < plan.places.size(); ++place) {
    entries.push_back({place, place, 1});
    if (plan.is_reached[place] && passes_on(place)) {
      for (const auto& [to, share] : plan.places[place].branches) {
        entries.push_back({to, place, -share});
      }
    }
  }
  solve_in_place(entries, inflows);
  for (std::vector<double>& flows : inflows) {
    for (Index place = 0; place < flows.size(); ++place) {
      flows[place] = plan.is_reached[place] ? flows[place] : 0;
    }
  }
  return inflows;
}

double service_capacity(const StationPlan& station) {
  const std::optional<Schedule>& shifts = station.node->shifts;
  const double servers = shifts ? shifts->long_run_mean() : station.servers;
  return station.servers == kNone ? kNever : servers * station.node->load_speeds.back();
}

double server_time(const StationPlan& station, const Batch& batch) {
  if (const std::optional<Schedule>& shifts = station.node->shifts) {
    return shifts->area(batch.end) - shifts->area(batch.start);
  }
  return station.servers == kNone ? 0 : station.servers * (batch.end - batch.start);
}

}  // namespace tickwise::queueing
