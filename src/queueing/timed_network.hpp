#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "queueing/job_flow.hpp"
#include "queueing/timed_servers.hpp"
#include "tickwise/kernel/simulation.hpp"

namespace tickwise::queueing {

/// A network as a component of a simulation. Attached networks and the kernel engine both use it.
class TimedNetwork {
 public:
  /// What its owner wants to hear of.
  struct Hooks {
    /// Called once the simulation has started, before the first jobs are placed.
    std::function<void()> on_start;
    /// Called after the event that brings the completions to `goal`, or overfills the network.
    std::function<void()> on_goal;
    /// Called before the first event at or after `checkpoint`.
    std::function<void()> on_checkpoint;
  };

  /// `plan` must outlive the simulation's runs.
  static std::shared_ptr<TimedNetwork> add_to(Simulation& simulation, const Plan& plan,
                                              const std::string& name, const EngineOptions& options,
                                              GroupOptions group);

  template <Message M>
  void receive(const M& message);

  /// Once the simulation has started.
  [[nodiscard]] JobFlow<TimedServers>& flow() const { return *flow_; }
  [[nodiscard]] Context<StationsEntity>& context() const { return flow_->queues.servers.context; }

  EntityRef<StationsEntity> entity;
  Hooks hooks;
  std::int64_t goal = Goal{}.completions;
  Ticks checkpoint = Ticks::never();
  /// Turns a visit into the ticket of its job.
  std::function<Index(const Visit&)> ticket_for;

 private:
  struct Clock;

  void start(const EntityContext& clock);
  void set_clock();
  void handle(Finish message) { finish(flow_->queues.servers.take(message)); }
  void handle(Alarm message) { finish(flow_->queues.servers.take(message)); }
  void handle(GiveUp message);
  void handle(Call message);
  void handle(const Visit& visit);
  void finish(JobId id);
  void call_at(double time, Call message);
  void change_shift(Index station);
  void keep_shifts();

  const Plan* plan_ = nullptr;
  EngineOptions options_;
  std::unique_ptr<JobFlow<TimedServers>> flow_;
  /// Calls come from a second entity, so at one tick they follow the ends of services.
  std::unique_ptr<std::pair<EntityContext, Link<Call>>> clock_;
  std::vector<Index> scheduled_;  ///< the stations that have shifts
  bool keeps_shifts_ = false;     ///< false while the network is empty, so that a run can end
  std::vector<bool> is_called_;   ///< by station
};

}  // namespace tickwise::queueing
