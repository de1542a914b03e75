#include "tickwise/net/loggp_model.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "net/loggp_host.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::net {
namespace {

class LogGPNetwork final : public Network {
 public:
  LogGPNetwork(Simulation& simulation, const Topology& topology, const LogGPOptions& options,
               const std::string& name, Bytes largest)
      : Network(simulation, topology),
        state_(std::make_shared<LogGPState>(LogGPState{
            .options = options,
            .minimum_delay =
                largest <= options.eager_limit ? options.overhead + options.latency : 0_s,
            .largest_message = largest,
            .nics = std::vector<NicClocks>(topology.host_count())})) {
    simulation.request_tick(1_ps);
    const auto build = [state = state_](const EntityContext& context) {
      return LogGPHost(context, *state);
    };
    hosts_ = simulation.add<LogGPHost>(name + ".host", topology.host_count(), build,
                                       {.minimum_delay = state_->minimum_delay});
  }

  [[nodiscard]] const std::shared_ptr<LogGPState>& state() const { return state_; }

  [[nodiscard]] Duration shortest_delay() const override {
    return state_->options.overhead + state_->options.latency;
  }

  void require_changeable(LinkId /*link*/, Rate /*bandwidth*/) const override {
    refuse("LogGP has no links to change; use the flow or the packet model");
  }

  [[nodiscard]] Ticks idle_time(const Channel& channel, Bytes size) const override {
    const LogGPCosts& costs = state_->costs(simulation().timebase());
    Ticks end;
    NicClocks nic;
    if (channel.source != channel.destination) {
      costs.receive(costs.flight(), size, costs.streaming(size), end, nic);
    }
    return end;
  }

  [[nodiscard]] Bytes progress(const Channel& /*channel*/) const override { return {}; }
  [[nodiscard]] Bytes queued(LinkId /*link*/) const override { return {}; }

  [[nodiscard]] NetworkReport report() const override {
    Ticks last;
    for (std::uint32_t host = 0; host < hosts_.size(); ++host) {
      last = std::max(last, simulation().entity(hosts_[host]).busy_until());
    }
    NetworkReport report;
    report.duration =
        simulation().timebase().duration(end_of_report(std::min(last, simulation().now())));
    return report;
  }

 protected:
  [[nodiscard]] Address<Send> entry(HostId host) const override { return hosts_[host.index]; }
  LinkNews change(LinkId /*link*/, Rate /*bandwidth*/) override { return {}; }

 private:
  std::shared_ptr<LogGPState> state_;
  Group<LogGPHost> hosts_;
};

}  // namespace

std::shared_ptr<LogGPState> loggp_state_of(const Network& network) {
  const auto* const loggp = dynamic_cast<const LogGPNetwork*>(&network);
  return loggp == nullptr ? nullptr : loggp->state();
}

LogGPModel::LogGPModel(LogGPOptions options) : options_(options) {
  require_at_least(options.latency.seconds, 0, "L");
  require_at_least(options.overhead.seconds, 0, "o");
  require_at_least(options.gap.seconds, 0, "g");
  require_at_least(options.gap_per_byte.seconds, 0, "G");
  require_at_least(options.overhead_per_byte.seconds, 0, "O");
}

std::unique_ptr<Network> LogGPModel::build(Simulation& simulation, const Topology& topology,
                                           const std::string& name, Bytes largest) const {
  return std::make_unique<LogGPNetwork>(simulation, topology, options_, name, largest);
}

Topology hosts_alone(std::int64_t hosts) {
  require_between(hosts, 1, kMaxHosts, "the number of hosts");
  return {static_cast<std::uint32_t>(hosts),
          {},
          [](HostId source, HostId destination, std::uint64_t, std::vector<LinkId>&) {
            return source == destination;
          }};
}

}  // namespace tickwise::net
