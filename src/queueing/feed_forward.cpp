// Which networks the waiting-time recursion applies to.

#include "queueing/engine.hpp"

#include "core/formatted.hpp"

namespace tickwise::queueing {

std::vector<Index> in_flow_order(const Plan& plan) {
  std::vector<Index> inputs(plan.places.size());
  for (const Place& place : plan.places) {
    for (const Choice::Outcome& branch : place.branches) {
      ++inputs[branch.value];
    }
  }
  std::vector<Index> order;
  for (Index place = 0; place < inputs.size(); ++place) {
    if (inputs[place] == 0) {
      order.push_back(place);
    }
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const Choice::Outcome& branch : plan.places[order[i]].branches) {
      if (--inputs[branch.value] == 0) {
        order.push_back(branch.value);
      }
    }
  }
  return order;
}

std::optional<std::string> recursion_obstacle(const Plan& plan) {
  if (plan.classes.size() > 1 || !plan.initial.empty()) {
    return "it needs one open class, and an empty start";
  }
  for (Index index = 0; index < plan.places.size(); ++index) {
    const Place& place = plan.places[index];
    if (place.policy != kNone || place.region != kNone || place.kind == NodeKind::fork ||
        place.kind == NodeKind::join) {
      return formatted("{} has a routing policy, a region, a fork or a join", plan.describe(index));
    }
    if (place.service != nullptr && place.service->ends()) {
      return formatted("{} has a trace of service times that ends", plan.describe(index));
    }
    if (place.station != kNone &&
        (!place.is_plain || place.patience != nullptr || place.node->servers != 1 ||
         plan.stations[place.station].discipline.name != "fcfs" || place.node->shifts ||
         plan.stations[place.station].has_load_speeds())) {
      return formatted("\"{}\" is not one steady fcfs server that takes every job",
                       place.node->name);
    }
  }
  if (in_flow_order(plan).size() < plan.places.size()) {
    return "its routing has a loop";
  }
  return std::nullopt;
}

}  // namespace tickwise::queueing
