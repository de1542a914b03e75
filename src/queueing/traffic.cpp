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
  return station.servers == kNone ? kNever : station.servers * station.node->load_speeds.back();
}

}  // namespace tickwise::queueing
