#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tickwise/kernel/simulation.hpp"
#include "tickwise/net/flow_traffic.hpp"
#include "tickwise/net/network.hpp"

namespace tickwise::net {

struct QueueTrace {
  std::vector<LinkId> links;
  std::vector<double> times;         ///< seconds
  std::vector<std::uint64_t> bytes;  ///< a row for each time, a column for each link
};

struct Result {
  std::vector<FlowReport> flows;
  /// Its counters include "events", "unfinished" and "unreachable".
  NetworkReport network;
  QueueTrace queues;
  int threads = 1;
};

struct AttachOptions {
  /// Flows that share the network with the simulation's own messages.
  std::vector<Flow> background{};
  /// Each network of a simulation needs its own.
  std::string name = "net";
  /// Of the simulation's own messages. A promise can let the model use more threads.
  Bytes largest_message = kAnySize;
};

/// Tells a `Node` which network it is on, before its first process starts.
struct Membership {
  ClientId client{};
  Duration shortest_path;
};

/// A network in a simulation, which must not move while this exists.
class Attachment {
 public:
  Attachment(Simulation& simulation, const Topology& topology, const NetworkModel& model,
             AttachOptions options = {});

  /// Adds an entity derived from `Node` at each host. They run in parallel.
  template <class Entity>
  Group<Entity> add(std::string name, std::type_identity_t<Factory<Entity>> factory) {
    const Membership membership{network_->next_client(), network_->shortest_delay()};
    const auto join_and_build = [membership, build = std::move(factory)](Context<Entity>& context) {
      context.schedule_urgent(membership);
      return build(context);
    };
    const Group<Entity> nodes =
        simulation_->add<Entity>(std::move(name), network_->topology().host_count(), join_and_build,
                                 {.minimum_delay = membership.shortest_path});
    network_->add_client([&](HostId host) -> Address<Notice> { return nodes[host.index]; });
    return nodes;
  }

  template <class Entity>
  Group<Entity> add(std::string name) {
    return add<Entity>(std::move(name), [](Context<Entity>& context) { return Entity(context); });
  }

  [[nodiscard]] Network& network() const { return *network_; }
  [[nodiscard]] const FlowTraffic& background() const { return background_; }
  /// The links, and the background flows, so far. Call it between runs.
  [[nodiscard]] Result result() const;

 private:
  Simulation* simulation_;
  std::unique_ptr<Network> network_;
  FlowTraffic background_;
};

inline Attachment attach(Simulation& simulation, const Topology& topology,
                         const NetworkModel& model, AttachOptions options = {}) {
  return {simulation, topology, model, std::move(options)};
}

}  // namespace tickwise::net
