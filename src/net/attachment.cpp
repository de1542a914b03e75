#include "tickwise/net/attachment.hpp"

#include <algorithm>

namespace tickwise::net {
namespace {

/// Bad flows are refused before anything is added, so that the simulation stays usable.
std::unique_ptr<Network> attach_checked(Simulation& simulation, const Topology& topology,
                                        const NetworkModel& model, const AttachOptions& options) {
  require_valid(options.background, topology.host_count());
  return model.attach(simulation, topology, options.name);
}

}  // namespace

Attachment::Attachment(Simulation& simulation, const Topology& topology, const NetworkModel& model,
                       AttachOptions options)
    : simulation_(&simulation),
      network_(attach_checked(simulation, topology, model, options)),
      background_(simulation, *network_, std::move(options.background), options.name + ".flows") {}

Duration Attachment::shortest_latency() const {
  Duration shortest = Duration::infinite();
  for (const LinkSpec& link : network_->topology().links()) {
    shortest = std::min(shortest, link.latency);
  }
  return shortest;
}

Result Attachment::result() const {
  Result result{background_.report(), network_->report(), {}, simulation_->threads_used()};
  auto& counters = result.network.counters;
  counters["events"] = simulation_->event_count();
  counters["unfinished"] = result.flows.size() - background_.finished_count();
  counters["unreachable"] = background_.unreachable_count();
  return result;
}

}  // namespace tickwise::net
