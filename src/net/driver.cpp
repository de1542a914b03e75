#include "tickwise/net/driver.hpp"

#include <unordered_map>
#include <utility>

#include "core/require.hpp"
#include "tickwise/net/gateway.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/trees.hpp"

namespace tickwise::net {
namespace {

Topology make(Driver::Star shape, LinkSpec link) { return star({shape.hosts, link}); }
Topology make(Driver::Dumbbell shape, LinkSpec link) { return dumbbell({shape.pairs, link}); }
Topology make(Driver::FatTree shape, LinkSpec link) {
  return fat_tree({.k = shape.k, .link = link});
}
Topology make(Driver::LeafSpine shape, LinkSpec link) {
  return leaf_spine({shape.leaves, shape.spines, shape.hosts_per_leaf, link});
}

Topology topology_of(const Driver::Options& options) {
  const auto read = [](const std::string& text, Dimension dimension, const char* what) {
    return value_in(parse_quantity(text, what), dimension, what);
  };
  const LinkSpec link{{read(options.bandwidth, Dimension::rate, "bandwidth")},
                      {read(options.latency, Dimension::time, "latency")}};
  return std::visit([&](auto shape) { return make(shape, link); }, options.topology);
}

PacketModel model_of(const Driver::Options& options) {
  const auto read = [](const std::string& text, Bytes otherwise, const char* what) {
    return text.empty() ? otherwise : to_bytes(parse_quantity(text, what), what);
  };
  PacketOptions packets = PacketOptions::for_transport(options.transport);
  packets.mtu = read(options.mtu, packets.mtu, "mtu");
  packets.header = read(options.header, packets.header, "header");
  if (!options.buffer.empty()) {
    packets.buffer = to_amount(parse_quantity(options.buffer, "buffer"), "buffer");
  }
  return PacketModel(std::move(packets));
}

}  // namespace

class Driver::State {
 public:
  State(const Topology& topology, const NetworkModel& model, Callback on_delivery,
        std::uint64_t seed)
      : simulation({.seed = {seed}, .tick = 1_ps}),
        network(model.attach(simulation, topology, "net")),
        on_delivery_(std::move(on_delivery)),
        gateway_(simulation, *network, "driver",
                 [this](EntityContext& context, const Notice& notice) { hear(context, notice); }),
        starter_(simulation.add<Starter>("driver.starter", 1, [this](const auto& /*context*/) {
          return Starter{&gateway_};
        })[0]) {
    if (!on_delivery_) {
      refuse("a driver needs a callback for deliveries");
    }
  }

  void send(const Delivery& message) {
    require_host({message.source}, network->topology().host_count(), "the source");
    require_host({message.destination}, network->topology().host_count(), "the destination");
    simulation.inject(starter_,
                      Send{{{message.source}, {message.destination}}, {message.bytes}, next_id_},
                      Ticks{message.sent.count()});
    in_flight_[next_id_++] = message;
  }

  Ticks advance(Ticks limit) {
    if (simulation.run({.until = limit, .stop_at_host_call = true}) != StopReason::host_call) {
      while (limit != Ticks::never() && simulation.peek() == limit) {
        simulation.step();
      }
    }
    return simulation.now();
  }

  Simulation simulation;
  std::unique_ptr<Network> network;

 private:
  /// Holds an injected message until its time.
  struct Starter {
    using Inbox = Messages<Send>;
    Gateway* gateway;

    void receive(const EntityContext& /*context*/, const Send& message) const {
      gateway->send(message);
    }
  };

  void hear(EntityContext& context, const Notice& notice) {
    if (notice.kind == Notice::Kind::released) {
      return;
    }
    Delivery delivery = in_flight_.extract(notice.id).mapped();
    delivery.arrived = Time(context.now().count);
    context.call_host([this, delivery, failed = notice.kind == Notice::Kind::failed] {
      if (failed) {
        refuse_unreachable({delivery.source}, {delivery.destination});
      }
      on_delivery_(delivery);
    });
  }

  Callback on_delivery_;
  Gateway gateway_;
  Address<Send> starter_;
  std::uint32_t next_id_ = 0;
  std::unordered_map<std::uint32_t, Delivery> in_flight_;
};

Driver::Driver(const Options& options, Callback on_delivery)
    : Driver(topology_of(options), model_of(options), std::move(on_delivery), options.seed) {}

Driver::Driver(const Topology& topology, const NetworkModel& model, Callback on_delivery,
               std::uint64_t seed)
    : state_(std::make_unique<State>(topology, model, std::move(on_delivery), seed)) {}

Driver::Driver(Driver&&) noexcept = default;
Driver& Driver::operator=(Driver&&) noexcept = default;
Driver::~Driver() = default;

void Driver::send(Time time, std::uint32_t source, std::uint32_t destination, std::uint64_t bytes,
                  std::uint64_t id) {
  state_->send({id, source, destination, bytes, time});
}

std::optional<Driver::Time> Driver::peek() {
  const Ticks next = state_->simulation.peek();
  return next == Ticks::never() ? std::nullopt : std::optional(Time(next.count));
}

Driver::Time Driver::advance(Time limit) { return Time(state_->advance({limit.count()}).count); }
Driver::Time Driver::now() const { return Time(state_->simulation.now().count); }
std::uint32_t Driver::host_count() const { return state_->network->topology().host_count(); }

}  // namespace tickwise::net
