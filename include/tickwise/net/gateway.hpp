#pragma once

#include <functional>
#include <memory>
#include <string>

#include "tickwise/kernel/simulation.hpp"
#include "tickwise/net/network.hpp"

namespace tickwise::net {

/// One client at all the hosts of a network, for code on the caller's thread: Python processes, or
/// another simulator. It keeps the whole simulation on that thread.
class Gateway {
 public:
  using Listener = std::function<void(EntityContext&, const Notice&)>;

  Gateway(Simulation& simulation, Network& network, const std::string& name, Listener listener);

  /// Sends at the present time: before, between or during runs. The channel's client is filled in.
  void send(Send message);
  /// Like `Network::set_bandwidth`, and at the same times as `send`.
  void set_bandwidth(LinkId link, Rate bandwidth);

 private:
  struct State;
  struct Entity;

  std::shared_ptr<State> state_;
};

}  // namespace tickwise::net
