#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tickwise/kernel/simulation.hpp"

namespace tickwise {

/// An entity for tests, which records the numbers that it receives and then runs a script.
struct Probe {
  using Inbox = Messages<int>;
  using Script = std::function<void(Context<Probe>&, int)>;
  /// The script's argument while the entity is built.
  static constexpr int kBuild = -1;

  Script script;
  std::vector<int> received{};
  std::string awaited{};

  void receive(Context<Probe>& context, int number) {
    received.push_back(number);
    script(context, number);
  }

  [[nodiscard]] std::string waiting_for() const { return awaited; }
};

inline Group<Probe> add_probes(Simulation& simulation, std::uint32_t count,
                               const Probe::Script& script, GroupOptions options = {},
                               const std::string& name = "probe") {
  const auto build = [script](Context<Probe>& context) {
    script(context, Probe::kBuild);
    return Probe{script};
  };
  return simulation.add<Probe>(name, count, build, options);
}

inline void do_nothing(Context<Probe>& /*context*/, int /*number*/) {}

}  // namespace tickwise
