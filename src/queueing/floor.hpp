#pragma once

#include <algorithm>
#include <vector>

#include "queueing/job.hpp"

namespace tickwise::queueing {

/// The jobs in service at some places of a station, which all get the same share of a server.
/// Where servers are not shared it stays as it starts.
struct ShareGroup {
  Index jobs = 0;
  double share = 1;
  double lag = 0;  ///< the integral of 1 - share, up to `since`
  double since = 0;

  [[nodiscard]] double lag_at(double now) const { return lag + ((1 - share) * (now - since)); }

  void set_share(double now, double value) {
    lag = lag_at(now);
    since = now;
    share = value;
  }
};

/// The state that the queues of a network and their servers both work on.
struct Floor {
  explicit Floor(const Plan& network_plan)
      : plan(&network_plan),
        places(plan->places),
        present(plan->stations.size()),
        groups(places.size()) {}

  /// Divides `servers` by weight among the jobs in service, none of which can use more than one.
  void share_by_weight(const StationPlan& station, double servers);

  /// Multiplies the speed of each of the station's servers.
  [[nodiscard]] double load_speed(Index station) const {
    return entry_for(plan->stations[station].node->load_speeds, std::max(present[station], 1U) - 1);
  }

  /// In its present visit.
  [[nodiscard]] double waiting_of(const Job& job) const {
    return job.waited +
           (job.status == Job::Status::serving ? groups[places[job.place].group].lag_at(now) : now);
  }

  const Plan* plan;
  std::span<const Place> places;
  double now = 0;
  Pool<Job> jobs;
  std::vector<Index> present;      ///< by station
  std::vector<ShareGroup> groups;  ///< by `Place::group`
};

}  // namespace tickwise::queueing
