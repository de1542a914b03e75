#include "tickwise/net/flow_model.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "net/fluid.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::net {
namespace {

class FlowNetwork final : public Network {
 public:
  FlowNetwork(Simulation& simulation, const Topology& topology, Routing routing,
              const std::string& name)
      : Network(simulation, topology),
        steering_(std::make_shared<Steering>(topology, routing, simulation.seed())),
        fluid_(simulation.add<Fluid>(
            name, 1, [topology, steering = steering_](const EntityContext& context) {
              return Fluid(context, topology, steering);
            })[0]) {
    simulation.request_tick(1_ps);
  }

  [[nodiscard]] Ticks idle_time(const Channel& channel, Bytes size) const override {
    if (!steering_->usual_route(channel, route_)) {
      return Ticks::never();
    }
    Duration latency;
    Rate slowest = kUncapped;
    for (const LinkId id : route_) {
      const LinkSpec& link = topology().link(id);
      const auto uses = link.is_fat_pipe || topology().graph() != nullptr
                            ? 1.0
                            : static_cast<double>(std::ranges::count(route_, id));
      latency = latency + link.latency;
      slowest = std::min(slowest, {link.bandwidth.bits_per_second / uses});
    }
    const Timebase& timebase = simulation().timebase();
    const Duration sending{static_cast<double>(size.count) / slowest.bytes_per_second()};
    return timebase.round(latency) +
           std::max(timebase.round(sending), Ticks{sending.seconds > 0 ? 1 : 0});
  }

  [[nodiscard]] Bytes progress(const Channel& channel) const override {
    return simulation().entity(fluid_).progress(channel, simulation().now());
  }

  [[nodiscard]] Bytes queued(LinkId /*link*/) const override { return {}; }

  [[nodiscard]] NetworkReport report() const override {
    Fluid& fluid = simulation().entity(fluid_);
    NetworkReport report;
    report.duration = simulation().timebase().duration(end_of_report(fluid.last_activity()));
    const std::vector<double> carried = fluid.carried(simulation().now());
    report.links.reserve(carried.size());
    for (LinkId link; link.index < carried.size(); ++link.index) {
      const double bytes = std::clamp(carried[link.index], 0.0, 0x1p63);
      const double room =
          topology().link(link).bandwidth.bytes_per_second() * report.duration.seconds;
      report.links.push_back({.bytes = static_cast<std::uint64_t>(std::round(bytes)),
                              .utilization = room > 0 ? bytes / room : 0});
    }
    return report;
  }

 protected:
  [[nodiscard]] Address<Send> entry(HostId /*host*/) const override { return fluid_; }

  LinkNews change(LinkId link, Rate bandwidth) override {
    return {steering_->set_bandwidth(link, bandwidth), {fluid_}};
  }

 private:
  std::shared_ptr<Steering> steering_;
  EntityRef<Fluid> fluid_;
  mutable std::vector<LinkId> route_;  ///< scratch space
};

}  // namespace

FlowModel::FlowModel(FlowOptions options) : options_(options) {
  if (options.routing == Routing::spray) {
    refuse("a flow keeps to one route; to spray, use the packet model");
  }
}

std::unique_ptr<Network> FlowModel::build(Simulation& simulation, const Topology& topology,
                                          const std::string& name, Bytes /*largest*/) const {
  return std::make_unique<FlowNetwork>(simulation, topology, options_.routing, name);
}

}  // namespace tickwise::net
