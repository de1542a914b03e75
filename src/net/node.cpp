#include "tickwise/net/node.hpp"

#include "core/formatted.hpp"
#include "core/require.hpp"

namespace tickwise::net {

Sending::Sending(Endpoint& endpoint, HostId destination, Bytes size, Parcel payload,
                 SendOptions options)
    : Waitable(*endpoint.scheduler_),
      endpoint_(&endpoint),
      destination_(destination),
      id_(endpoint.transmit(destination, size, std::move(payload), options)) {
  endpoint.sendings_.emplace(id_, this);
}

Sending::~Sending() {
  if (!triggered()) {
    endpoint_->sendings_.erase(id_);
  }
}

void Sending::outcome() const {
  if (failed_) {
    refuse_unreachable(endpoint_->host(), destination_);
  }
}

std::string Sending::describe() const { return formatted("a send to host {}", destination_.index); }

Receiving::Receiving(Endpoint& endpoint, std::optional<Tag> tag)
    : Waitable(*endpoint.scheduler_),
      endpoint_(&endpoint),
      tag_(tag),
      number_(endpoint.next_number_++) {
  if (const auto message = endpoint.matcher_.post(endpoint.host(), tag, number_)) {
    delivery_ = std::move(endpoint.unreceived_.extract(*message).mapped());
    trigger();
  } else {
    endpoint.receivings_.emplace(number_, this);
  }
}

Receiving::~Receiving() {
  if (!triggered()) {
    endpoint_->matcher_.cancel(endpoint_->host(), tag_, number_);
    endpoint_->receivings_.erase(number_);
  }
}

Delivery Receiving::outcome() {
  if (!triggered()) {
    refuse("this receive has no message yet; await it first");
  }
  return std::move(delivery_);
}

std::string Receiving::describe() const {
  return tag_ ? formatted("a message with tag {}", *tag_) : "a message";
}

Endpoint::Endpoint(Scheduler& scheduler, Address<Label> first)
    : scheduler_(&scheduler),
      host_{scheduler.context().index()},
      network_(scheduler.context().link<Send>()),
      first_(first) {}

std::uint32_t Endpoint::transmit(HostId destination, Bytes size, Parcel payload,
                                 SendOptions options) {
  if (!membership_) {
    refuse("a node sends from its processes, not from its constructor");
  }
  const Membership membership = *membership_;
  require_host(destination, first_.destination.group->size, "the destination");
  EntityContext& context = scheduler_->context();
  const Label label{host_, next_id_++, options.tag, context.now()};
  if (destination == host_) {
    handle(label, std::move(payload));
  } else {
    Address<Label> peer = first_;
    peer.destination.index = destination.index;
    context.send(peer, label, std::move(payload),
                 context.timebase().round(membership.shortest_path));
  }
  context.send(network_,
               Send{{host_, destination, options.channel, membership.client}, size, label.id});
  return label.id;
}

void Endpoint::handle(const Label& label, Parcel payload) {
  const Duration sent = scheduler_->context().timebase().duration(label.sent);
  announced_[{label.source, label.id}] = {label.source,       {},   label.tag,
                                          std::move(payload), sent, {}};
}

void Endpoint::handle(const Notice& notice) {
  if (notice.kind == Notice::Kind::delivered) {
    deliver(notice);
  } else if (const auto entry = sendings_.extract(notice.id)) {
    entry.mapped()->failed_ = notice.kind == Notice::Kind::failed;
    entry.mapped()->trigger();
  } else if (notice.kind == Notice::Kind::failed) {
    refuse_unreachable(notice.source, notice.destination);  // nobody is left to hear of it
  }
}

void Endpoint::deliver(const Notice& notice) {
  Delivery delivery = std::move(announced_.at({notice.source, notice.id}));
  announced_.erase({notice.source, notice.id});
  delivery.size = notice.size;
  delivery.arrived = scheduler_->now();
  if (Timeline* const timeline = scheduler_->timeline()) {
    timeline->add_interval(formatted("from host {}", notice.source.index),
                           scheduler_->context().timebase().round(delivery.sent),
                           scheduler_->ticks());
  }
  const Matcher::Number number = next_number_++;
  if (const auto taker = matcher_.arrive(host_, delivery.tag, number)) {
    Receiving& receiving = *receivings_.extract(*taker).mapped();
    receiving.delivery_ = std::move(delivery);
    receiving.trigger();
  } else {
    unreceived_.emplace(number, std::move(delivery));
  }
}

}  // namespace tickwise::net
