#pragma once

#include <functional>
#include <vector>

#include "queueing/plan.hpp"
#include "queueing/totals.hpp"

namespace tickwise::queueing {

/// Solves the traffic equations for each of `inflows`: the flow into a place is what comes from
/// outside plus what others pass on. Only places where `passes_on` holds pass anything on, and no
/// flow may stay among those for ever. All vectors are by place.
std::vector<std::vector<double>> solve_traffic(const Plan& plan,
                                               std::vector<std::vector<double>> inflows,
                                               const std::function<bool(Index)>& passes_on);

/// The most work that a station does in a second in the long run, in mean services at speed 1.
double service_capacity(const StationPlan& station);

/// The server-seconds on duty during a batch, and 0 at a delay station.
double server_time(const StationPlan& station, const Batch& batch);

}  // namespace tickwise::queueing
