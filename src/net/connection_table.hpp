#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "core/pool.hpp"
#include "net/channel_map.hpp"

namespace tickwise::net {

/// The open connections, by channel and by a small number. Closed ones are recycled, with their
/// place in the map, so that short connections allocate nothing.
template <class Connection>
class ConnectionTable {
 public:
  [[nodiscard]] std::optional<std::uint32_t> find(const Channel& channel) const {
    const auto found = numbers_.find(channel);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }

  /// The number of the channel's connection, and whether it is new. A new one is as it was left.
  std::pair<std::uint32_t, bool> open(const Channel& channel) {
    if (const auto number = find(channel)) {
      return {*number, false};
    }
    const std::uint32_t number = connections_.take();
    connections_[number].channel = channel;
    if (spare_.empty()) {
      numbers_.emplace(channel, number);
    } else {
      spare_.back().key() = channel;
      spare_.back().mapped() = number;
      numbers_.insert(std::move(spare_.back()));
      spare_.pop_back();
    }
    return {number, true};
  }

  void close(std::uint32_t number) {
    spare_.push_back(numbers_.extract(connections_[number].channel));
    connections_.free(number);
  }

  Connection& operator[](std::uint32_t number) { return connections_[number]; }
  const Connection& operator[](std::uint32_t number) const { return connections_[number]; }
  /// With the closed ones.
  [[nodiscard]] std::uint32_t size() const { return connections_.size(); }

 private:
  using Map = std::unordered_map<Channel, std::uint32_t, ChannelHash>;

  Pool<Connection> connections_;
  Map numbers_;
  std::vector<Map::node_type> spare_;
};

}  // namespace tickwise::net
