#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tickwise/net/network.hpp"
#include "tickwise/net/workloads.hpp"

namespace tickwise::net {

/// What became of one flow. The three times are NaN until it has finished.
struct FlowReport {
  double finish = 0;           ///< seconds
  double completion_time = 0;  ///< seconds
  /// The completion time over the time on the idle path at line rate.
  double slowdown = 0;
  std::uint64_t delivered = 0;  ///< bytes that have arrived in order
};

/// Throws unless every flow can be sent among that many hosts.
void require_valid(std::span<const Flow> flows, std::uint32_t hosts);

/// A client of a network that sends a table of flows.
class FlowTraffic {
 public:
  /// The simulation and the network must outlive it.
  FlowTraffic(Simulation& simulation, Network& network, std::vector<Flow> flows,
              const std::string& name = "flows");

  /// These two may be called from `keep_going`, during a run.
  [[nodiscard]] std::uint64_t finished_count() const;
  [[nodiscard]] std::uint64_t unreachable_count() const;

  /// A row for each flow, in the order given.
  [[nodiscard]] std::vector<FlowReport> report() const;

 private:
  struct Table;
  class Sender;

  Simulation* simulation_;
  const Network* network_;
  std::shared_ptr<Table> table_;
};

}  // namespace tickwise::net
