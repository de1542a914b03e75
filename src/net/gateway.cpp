#include "tickwise/net/gateway.hpp"

#include <optional>
#include <utility>
#include <vector>

namespace tickwise::net {

struct Gateway::State {
  Listener listener;
  Network* network = nullptr;
  ClientId client{};
  std::optional<EntityContext> context;  ///< once the simulation has started
  std::vector<Link<Send>> links;         ///< by host
  std::vector<std::function<void(EntityContext&)>> early;

  template <class Action>
  void once_started(Action action) {
    if (context) {
      action(*context);
    } else {
      early.emplace_back(action);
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
  state_->network = &network;
  const auto build = [state = state_](EntityContext& context) {
    state->context = context;
    state->links = context.links<Send>();
    for (const auto& action : std::exchange(state->early, {})) {
      action(context);
    }
    return Entity{state};
  };
  const Group<Entity> only =
      simulation.add<Entity>(name, 1, build, {.minimum_delay = 0_s, .calls_host = true});
  state_->client = network.add_client([&](HostId /*host*/) -> Address<Notice> { return only[0]; });
}

void Gateway::send(Send message) {
  const std::uint32_t hosts = state_->network->topology().host_count();
  require_host(message.channel.source, hosts, "the source");
  require_host(message.channel.destination, hosts, "the destination");
  message.channel.client = state_->client;
  state_->once_started([state = state_.get(), message](EntityContext& context) {
    context.send(state->links[message.channel.source.index], message);
  });
}

void Gateway::set_bandwidth(LinkId link, Rate bandwidth) {
  Network* const network = state_->network;
  network->require_changeable(link, bandwidth);
  state_->once_started([=](EntityContext& context) {
    const LinkNews news = network->record_bandwidth(link, bandwidth);
    for (const Address<LinkChanged>& entity : news.entities) {
      context.send(entity, news.change, Ticks{});
    }
  });
}

}  // namespace tickwise::net
