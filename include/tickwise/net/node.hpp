#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "tickwise/kernel/environment.hpp"
#include "tickwise/net/attachment.hpp"
#include "tickwise/net/matcher.hpp"

namespace tickwise::net {

struct SendOptions {
  Tag tag = 0;
  /// Messages between two hosts on one channel share a connection, and arrive in order.
  std::uint32_t channel = 0;
};

/// A message that has arrived.
struct Delivery {
  HostId source;
  Bytes size;
  Tag tag = 0;
  Parcel payload;
  Duration sent;
  Duration arrived;
};

class Endpoint;

/// Happens when the buffer is free. The message goes whether or not anyone waits for that.
class Sending final : public Waitable {
 public:
  ~Sending();

  /// Throws if there was no route.
  void outcome() const;
  [[nodiscard]] std::string describe() const override;

 private:
  friend class Endpoint;

  Sending(Endpoint& endpoint, HostId destination, Bytes size, Parcel payload, SendOptions options);

  Endpoint* endpoint_;
  HostId destination_;
  std::uint32_t id_;
  bool failed_ = false;
};

/// Happens when it has a message, which awaiting it gives. Destroying it before then cancels it.
class [[nodiscard]] Receiving final : public Waitable {
 public:
  ~Receiving();

  /// Moves the message out. It is an error unless `triggered()`.
  Delivery outcome();
  [[nodiscard]] std::string describe() const override;

 private:
  friend class Endpoint;

  Receiving(Endpoint& endpoint, std::optional<Tag> tag);

  Endpoint* endpoint_;
  std::optional<Tag> tag_;
  Matcher::Number number_;
  Delivery delivery_;
};

/// The network's side of a `Node`. Packets carry only a message's id, so its tag and payload go
/// ahead in a label, straight to the destination, with the network's shortest delay.
class Endpoint {
 public:
  struct Label {
    HostId source;
    std::uint32_t id;
    Tag tag;
    Ticks sent;
  };

  /// `first` is the node at host 0.
  Endpoint(Scheduler& scheduler, Address<Label> first);

  Sending send(HostId destination, Bytes size, Parcel payload, SendOptions options) {
    return {*this, destination, size, std::move(payload), options};
  }
  Receiving receive(std::optional<Tag> tag) { return {*this, tag}; }
  [[nodiscard]] HostId host() const { return host_; }

  void handle(const Membership& membership) { membership_ = membership; }
  void handle(const Label& label, Parcel payload);
  void handle(const Notice& notice);

 private:
  friend class Receiving;
  friend class Sending;

  std::uint32_t transmit(HostId destination, Bytes size, Parcel payload, SendOptions options);
  void deliver(const Notice& notice);

  Scheduler* scheduler_;
  HostId host_;
  Link<Send> network_;
  Address<Label> first_;
  std::optional<Membership> membership_;
  std::uint32_t next_id_ = 0;
  Matcher::Number next_number_ = 0;
  Matcher matcher_;
  std::unordered_map<std::uint32_t, Sending*> sendings_;
  std::map<std::pair<HostId, std::uint32_t>, Delivery> announced_;
  std::unordered_map<Matcher::Number, Delivery> unreceived_;
  std::unordered_map<Matcher::Number, Receiving*> receivings_;
};

/// The base of an entity whose processes live at a host. Add it with `Attachment::add`.
template <Message... Ms>
class Node : public Environment<Ms...> {
 public:
  using Inbox = Scheduler::Inbox::With<Ms..., Membership, Endpoint::Label, Notice>;

  template <class Entity>
  explicit Node(Context<Entity>& context, const EnvironmentOptions& options = {})
      : Environment<Ms...>(context, options), endpoint_(*this, context.group()[0]) {}

  [[nodiscard]] HostId host() const { return endpoint_.host(); }

  Sending send(HostId destination, Bytes size, SendOptions options = {}) {
    return send(destination, size, Parcel(), options);
  }

  /// The payload travels with the message, and does not count towards its size.
  template <std::same_as<Parcel> Payload>  // a template, so that braces can only mean options
  Sending send(HostId destination, Bytes size, Payload payload, SendOptions options = {}) {
    return endpoint_.send(destination, size, std::move(payload), options);
  }

  /// The oldest message with that tag, or with any.
  Receiving receive(std::optional<Tag> tag = {}) { return endpoint_.receive(tag); }

  // For the kernel.

  using Environment<Ms...>::receive;
  void receive(const EntityContext& /*context*/, const Membership& it) { endpoint_.handle(it); }
  void receive(const EntityContext& /*context*/, const Notice& it) { endpoint_.handle(it); }
  void receive(EntityContext& context, const Endpoint::Label& label) {
    endpoint_.handle(label, context.take_parcel());
  }

 private:
  Endpoint endpoint_;
};

}  // namespace tickwise::net
