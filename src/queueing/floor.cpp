#include "queueing/floor.hpp"

namespace tickwise::queueing {

void Floor::share_by_weight(const StationPlan& station, double servers) {
  const bool by_class = station.discipline.sharing == Discipline::Sharing::by_class_weight;
  const auto job_weight = [&](Index place) {
    return places[place].weight / (by_class ? std::max(groups[place].jobs, 1U) : 1);
  };
  // A job gets its weight times `level`. What those capped at one server leave raises the level.
  double level = 0;
  for (;;) {
    double left = servers;
    double weights = 0;
    for (Index place = station.first_place; place < station.end_place(); ++place) {
      if (job_weight(place) * level >= 1) {
        left -= groups[place].jobs;
      } else {
        weights += groups[place].jobs * job_weight(place);
      }
    }
    if (weights == 0 || left / weights <= level) {
      break;
    }
    level = left / weights;
  }
  for (Index place = station.first_place; place < station.end_place(); ++place) {
    groups[place].set_share(now, std::min(1.0, job_weight(place) * level));
  }
}

}  // namespace tickwise::queueing
