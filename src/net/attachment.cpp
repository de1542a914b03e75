#include "tickwise/net/attachment.hpp"

#include <algorithm>

namespace tickwise::net {
namespace {

/// Bad flows are refused before anything is added, so that the simulation stays usable.
std::unique_ptr<Network> attach_checked(Simulation& simulation, const Topology& topology,
                                        const NetworkModel& model, const AttachOptions& options) {
  require_valid(options.background, topology.host_count());
  Bytes largest = options.largest_message;
  for (const Flow& flow : options.background) {
    largest = std::max(largest, flow.size);
  }
  return model.attach(simulation, topology, options.name, largest);
}

}  // namespace

Attachment::Attachment(Simulation& simulation, const Topology& topology, const NetworkModel& model,
                       AttachOptions options)
    : simulation_(&simulation),
      network_(attach_checked(simulation, topology, model, options)),
      background_(simulation, *network_, std::move(options.background), options.name + ".flows") {}

Result Attachment::result() const {
  Result result{background_.report(), network_->report(), {}, simulation_->threads_used()};
  auto& counters = result.network.counters;
  for (const char* const name : {"packet_hops", "drops", "marks", "retransmissions", "timeouts"}) {
    counters.try_emplace(name);  // so that any model can stand in for another
  }
  counters["events"] = simulation_->event_count();
  counters["unfinished"] = result.flows.size() - background_.finished_count();
  counters["unreachable"] = background_.unreachable_count();
  return result;
}

}  // namespace tickwise::net
