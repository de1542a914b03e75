#include "tickwise/net/network.hpp"

#include "core/require.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::net {

void require_host(HostId host, std::uint32_t host_count, const char* what) {
  require_between(host.index, 0, std::int64_t{host_count} - 1, what);
}

void refuse_unreachable(HostId source, HostId destination) {
  refuse("there is no route from host {} to host {}", source.index, destination.index);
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
