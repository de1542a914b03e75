#pragma once

#include <memory>
#include <string>

#include "tickwise/net/network.hpp"

namespace tickwise::net {

struct FlowOptions {
  /// Not `spray`, since a flow has one route.
  Routing routing = Routing::ecmp;
};

/// A message waits for its route's latency, and then moves at its max-min fair rate. A run with
/// this model uses one thread, since any flow can change the rate of any other at once.
class FlowModel final : public NetworkModel {
 public:
  explicit FlowModel(FlowOptions options = {});

 private:
  [[nodiscard]] std::unique_ptr<Network> build(Simulation& simulation, const Topology& topology,
                                               const std::string& name,
                                               Bytes largest) const override;

  FlowOptions options_;
};

}  // namespace tickwise::net
