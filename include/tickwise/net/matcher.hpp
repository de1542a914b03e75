#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "tickwise/net/topology.hpp"

namespace tickwise::net {

using Tag = std::int64_t;

/// Pairs the messages that arrive at hosts with the receives posted there, each with the oldest
/// that fits. The caller numbers both, in the order that they come. A receive with no tag takes
/// any.
class Matcher {
 public:
  using Number = std::uint64_t;

  /// Returns the receive that takes the message, or else keeps the message.
  std::optional<Number> arrive(HostId host, Tag tag, Number message);
  /// Returns the message that the receive takes, or else keeps the receive.
  std::optional<Number> post(HostId host, std::optional<Tag> tag, Number receive);
  void cancel(HostId host, std::optional<Tag> tag, Number receive);

 private:
  using Key = std::tuple<HostId, std::optional<Tag>, Number>;

  /// Each message is filed under its tag, and under none. The value is its tag.
  std::map<Key, Tag> messages_;
  std::set<Key> receives_;
};

}  // namespace tickwise::net
