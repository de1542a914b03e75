#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "tickwise/net/network.hpp"

namespace tickwise::net {

/// The cap that came with the `Send` being received.
inline Rate take_rate_cap(EntityContext& context) {
  Rate cap = kUncapped;
  if (const Parcel parcel = context.take_parcel(); parcel.size() == sizeof(Rate)) {
    std::memcpy(&cap.bits_per_second, parcel.data(), sizeof(Rate));
  }
  return cap;
}

/// A model's side of the message interface, for an entity that serves one host or all of them.
class Clients {
 public:
  /// For the host with the entity's index.
  explicit Clients(const EntityContext& context) : Clients(context, {context.index()}, 1) {}
  Clients(const EntityContext& context, HostId first, std::uint32_t hosts)
      : links_(context.links<Notice>()), first_(first), hosts_(hosts) {}

  /// Throws if the message was not handed over at its source.
  void check(const Channel& channel) const {
    if (channel.source.index - first_.index >= hosts_ ||
        position(channel, channel.source) >= links_.size()) [[unlikely]] {
      refuse_stray(channel);
    }
  }

  /// Checks the message, and delivers it if it is for its own host.
  bool needs_network(EntityContext& context, const Send& send) const {
    check(send.channel);
    if (send.channel.destination == send.channel.source) {
      complete(context, send.channel, send.id, send.size);
    }
    return send.channel.destination != send.channel.source;
  }

  void tell(EntityContext& context, Notice::Kind kind, const Channel& channel, std::uint32_t id,
            Bytes size, Ticks wait = {}) const {
    const HostId host = kind == Notice::Kind::delivered ? channel.destination : channel.source;
    context.send(links_[position(channel, host)],
                 Notice{kind, id, channel.source, channel.destination, channel.number, size}, wait);
  }

  /// Tells both ends at once.
  void complete(EntityContext& context, const Channel& channel, std::uint32_t id,
                Bytes size) const {
    tell(context, Notice::Kind::released, channel, id, size);
    tell(context, Notice::Kind::delivered, channel, id, size);
  }

 private:
  [[nodiscard]] std::size_t position(const Channel& channel, HostId host) const {
    return (static_cast<std::size_t>(channel.client) * hosts_) + (host.index - first_.index);
  }
  [[noreturn]] void refuse_stray(const Channel& channel) const;

  std::vector<Link<Notice>> links_;
  HostId first_;
  std::uint32_t hosts_;
};

}  // namespace tickwise::net
