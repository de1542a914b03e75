#pragma once

#include <memory>
#include <string>

#include "tickwise/net/network.hpp"

namespace tickwise::net {

/// The parameters of LogGOPS (Hoefler, Schneider and Lumsdaine, 2010), with LogGOPSim's defaults.
struct LogGPOptions {
  Duration latency = 2500_ns;         ///< L
  Duration overhead = 1500_ns;        ///< o: of the CPU, for each message at each end
  Duration gap = 1000_ns;             ///< g: of the NIC, for each message at each end
  Duration gap_per_byte = 6_ns;       ///< G
  Duration overhead_per_byte = 0_ns;  ///< O
  /// S: the sender of a larger message is done only when the receiver takes it.
  Bytes eager_limit = 65'535_B;
};

/// Costs at the two ends and a latency between them. Of a topology it uses only the hosts. A run is
/// parallel if it is known that no message is above the eager limit.
class LogGPModel final : public NetworkModel {
 public:
  explicit LogGPModel(LogGPOptions options = {});

 private:
  [[nodiscard]] std::unique_ptr<Network> build(Simulation& simulation, const Topology& topology,
                                               const std::string& name,
                                               Bytes largest) const override;

  LogGPOptions options_;
};

/// Hosts and no links, which is all that LogGP needs.
Topology hosts_alone(std::int64_t hosts);

}  // namespace tickwise::net
