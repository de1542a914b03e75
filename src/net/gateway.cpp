#include "tickwise/net/gateway.hpp"

#include <optional>
#include <utility>
#include <vector>

namespace tickwise::net {

struct Gateway::State {
  Listener listener;
  std::uint32_t host_count = 0;
  ClientId client{};
  std::optional<EntityContext> context;  ///< once the simulation has started
  std::vector<Link<Send>> links;         ///< by host
  std::vector<Send> early;

  void send(const Send& message) {
    if (context) {
      context->send(links[message.channel.source.index], message);
    } else {
      early.push_back(message);
    }
  }
};

struct Gateway::Entity {
  using Inbox = Messages<Notice>;
  std::shared_ptr<State> state;

  void receive(EntityContext& context, const Notice& notice) const {
    state->listener(context, notice);
  }
};

Gateway::Gateway(Simulation& simulation, Network& network, const std::string& name,
                 Listener listener)
    : state_(std::make_shared<State>()) {
  state_->listener = std::move(listener);
  state_->host_count = network.topology().host_count();
  const auto build = [state = state_](const EntityContext& context) {
    state->context = context;
    state->links = context.links<Send>();
    for (const Send& message : std::exchange(state->early, {})) {
      state->send(message);
    }
    return Entity{state};
  };
  const Group<Entity> only = simulation.add<Entity>(name, 1, build, {.calls_host = true});
  state_->client = network.add_client([&](HostId /*host*/) -> Address<Notice> { return only[0]; });
}

void Gateway::send(Send message) {
  require_host(message.channel.source, state_->host_count, "the source");
  require_host(message.channel.destination, state_->host_count, "the destination");
  message.channel.client = state_->client;
  state_->send(message);
}

}  // namespace tickwise::net
