#include <algorithm>

#include "queueing/checks.hpp"
#include "queueing/plan.hpp"

namespace tickwise::queueing {
namespace {

void check_closed_place(const Plan& plan, Index index) {
  const Place& place = plan.places[index];
  for (const Choice::Outcome& branch : place.branches) {
    if (plan.places[branch.value].kind == NodeKind::exit) {
      refuse("{}: a closed class cannot leave, but its routing there sums to {:g}",
             plan.describe(index), 1 - branch.probability);
    }
  }
  const ClassPlan& job_class = plan.classes[place.job_class];
  if (plan.can_lose(place) &&
      (job_class.restart == kNone || plan.can_lose(plan.places[job_class.restart]))) {
    refuse(
        "{}: a closed job that gives up goes back to its start, so it must be served there, and "
        "not give up there",
        plan.describe(index));
  }
}

void check_cycle(const Plan& plan, const ClassPlan& job_class) {
  const std::vector<bool> reached = plan.reached_from(job_class.entries);
  const std::vector<bool> returns = plan.leading_to(
      plan.places_where([&](const Place& it) { return it.station == job_class.home; }));
  for (Index place = 0; place < plan.places.size(); ++place) {
    const Place& it = plan.places[place];
    if (reached[place] && plan.can_lose(it) && plan.classes[it.job_class].home != job_class.home) {
      refuse(
          "{}: a job that gives up goes back to its start, so class \"{}\", which turns into this "
          "one, needs the same start",
          plan.describe(place), job_class.description->name);
    }
    if (reached[place] && !returns[place]) {
      refuse("{}: its routing never leads back to the start, \"{}\"", plan.describe(place),
             job_class.description->start);
    }
  }
}

}  // namespace

void check_routes(const Plan& plan) {
  const std::vector<bool> ends = plan.leading_to(plan.places_where(
      [&](const Place& it) { return it.kind == NodeKind::exit || plan.can_lose(it); }));
  const std::vector<bool> rests = plan.leading_to(plan.places_where(
      [](const Place& it) { return it.kind == NodeKind::exit || it.mean_service > 0; }));
  for (Index place = 0; place < plan.places.size(); ++place) {
    const bool is_closed = plan.places[place].is_closed;
    if (is_closed && !plan.is_reached[place]) {
      continue;
    }
    if (is_closed) {
      check_closed_place(plan, place);
    } else if (!ends[place]) {
      refuse("{}: the jobs of an open class must be able to leave, but their routing never ends",
             plan.describe(place));
    }
    if (!rests[place]) {
      refuse("{}: its jobs would go round for ever in no time", plan.describe(place));
    }
  }
  for (const ClassPlan& job_class : plan.classes) {
    if (job_class.home != kNone) {
      check_cycle(plan, job_class);
    }
  }
}

}  // namespace tickwise::queueing
