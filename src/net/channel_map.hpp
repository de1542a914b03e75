#pragma once

#include <unordered_map>
#include <utility>

#include "tickwise/net/network.hpp"

namespace tickwise::net {

struct ChannelHash {
  std::size_t operator()(const Channel& channel) const noexcept { return channel.entropy(0); }
};

/// A host's state for each channel. Values stay where they are, and the last one used is
/// remembered, since packets come in trains.
template <class Value>
class ChannelMap {
 public:
  Value* find(const Channel& channel) {
    if (recent_ == nullptr || recent_channel_ != channel) {
      const auto found = values_.find(channel);
      recent_ = found == values_.end() ? nullptr : &found->second;
      recent_channel_ = channel;
    }
    return recent_;
  }

  template <class... Arguments>
  Value& emplace(const Channel& channel, Arguments&&... arguments) {
    return values_.try_emplace(channel, std::forward<Arguments>(arguments)...).first->second;
  }

  void erase(Channel channel) {
    recent_ = nullptr;
    values_.erase(channel);
  }

  [[nodiscard]] const Value* recent() const { return recent_; }
  [[nodiscard]] const auto& all() const { return values_; }

 private:
  Value* recent_ = nullptr;
  Channel recent_channel_;
  std::unordered_map<Channel, Value, ChannelHash> values_;
};

}  // namespace tickwise::net
