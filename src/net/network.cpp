#include "tickwise/net/network.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/require.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::net {

void require_host(HostId host, std::uint32_t host_count, const char* what) {
  require_between(host.index, 0, std::int64_t{host_count} - 1, what);
}

void refuse_unreachable(HostId source, HostId destination) {
  refuse("there is no route from host {} to host {}", source.index, destination.index);
}

void send_capped(EntityContext& context, const Link<Send>& network, const Send& message, Rate cap) {
  if (cap == kUncapped) {
    context.send(network, message);
    return;
  }
  require_positive(cap.bits_per_second, "a rate cap");
  const auto bytes = std::bit_cast<std::array<std::byte, sizeof(Rate)>>(cap);
  context.send(network, message, Parcel(bytes.begin(), bytes.end()));
}

Duration Network::shortest_delay() const {
  Duration shortest = Duration::infinite();
  for (const LinkSpec& link : topology_.links()) {
    shortest = std::min(shortest, link.latency);
  }
  return shortest;
}

void Network::require_changeable(LinkId link, Rate bandwidth) const {
  require_between(link.index, 0, std::ssize(topology_.links()) - 1, "a link");
  require_at_least(bandwidth.bits_per_second, 0, "bandwidth");
}

LinkNews Network::record_bandwidth(LinkId link, Rate bandwidth) {
  require_changeable(link, bandwidth);
  return change(link, bandwidth);
}

void Network::set_bandwidth(LinkId link, Rate bandwidth) {
  std::ignore = simulation_->peek();  // starts it, and refuses during a run
  const LinkNews news = record_bandwidth(link, bandwidth);
  for (const Address<LinkChanged>& entity : news.entities) {
    simulation_->inject(entity, news.change, simulation_->now());
  }
}

Ticks Network::end_of_report(Ticks last) const {
  return simulation_->peek() == Ticks::never() && !expects_changes_
             ? last
             : std::max(last, simulation_->now());
}

ClientId Network::add_client(const std::function<Address<Notice>(HostId)>& at_host) {
  require_between(client_count_ + 1, 1, 256, "the number of a network's clients");
  for (HostId host; host.index < topology_.host_count(); ++host.index) {
    const Address<Notice> client = at_host(host);
    simulation_->connect<Send>(client.id(), entry(host), 0_s);
    simulation_->connect<Notice>(entry(host).id(), client, 0_s);
  }
  return static_cast<ClientId>(client_count_++);
}

}  // namespace tickwise::net
