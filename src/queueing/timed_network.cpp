#include "queueing/timed_network.hpp"

#include <algorithm>

namespace tickwise::queueing {

struct TimedNetwork::Clock {
  using Inbox = Messages<Call>;

  static void receive(const EntityContext& /*context*/, Call /*message*/) {}
};

std::shared_ptr<TimedNetwork> TimedNetwork::add_to(Simulation& simulation, const Plan& plan,
                                                   const std::string& name,
                                                   const EngineOptions& options,
                                                   GroupOptions group) {
  auto network = std::make_shared<TimedNetwork>();
  network->plan_ = &plan;
  network->options_ = options;
  const auto build = [network](Context<StationsEntity>& context) {
    network->flow_ = std::make_unique<JobFlow<TimedServers>>(*network->plan_, network->options_,
                                                             context, network->options_.seed);
    return StationsEntity{network};
  };
  const auto build_clock = [network](const EntityContext& context) {
    network->start(context);
    return Clock{};
  };
  network->entity = simulation.add<StationsEntity>(name, 1, build, group)[0];
  const EntityRef<Clock> clock = simulation.add<Clock>(name + ".clock", 1, build_clock)[0];
  simulation.connect<Call>(clock, network->entity, {});
  return network;
}

void TimedNetwork::start(const EntityContext& clock) {
  clock_ = std::make_unique<std::pair<EntityContext, Link<Call>>>(clock, clock.link<Call>());
  is_called_.resize(plan_->stations.size());
  for (Index station = 0; station < plan_->stations.size(); ++station) {
    if (plan_->stations[station].node->shifts && plan_->stations[station].place_count > 0) {
      scheduled_.push_back(station);
    }
  }
  if (hooks.on_start) {
    hooks.on_start();
  }
  if (!plan_->initial.empty()) {
    keep_shifts();
    flow_->place_initial_jobs();
  }
  call_at(flow_->sources.next_time(), {});
}

[[gnu::always_inline]] inline void TimedNetwork::set_clock() {
  flow_->queues.floor.now = flow_->queues.servers.timebase.duration(context().now()).seconds;
}

void TimedNetwork::call_at(double time, Call message) {
  if (time < kNever) {
    auto& [clock, link] = *clock_;
    clock.send(link, message, std::max(clock.timebase().round({time}) - clock.now(), Ticks{}));
  }
}

void TimedNetwork::change_shift(Index station) {
  const std::optional<Schedule>& shifts = plan_->stations[station].node->shifts;
  if (!shifts) {
    return;
  }
  // Every change that rounds to this tick has happened.
  const double now = flow_->queues.floor.now;
  const double time = now + std::max(context().timebase().tick().seconds / 2, now * 1e-15);
  flow_->queues.set_servers(station, static_cast<Index>(shifts->at(time)));
  const double next = shifts->next_change(time);
  is_called_[station] = true;
  call_at(std::max(next, time + (context().timebase().tick().seconds / 2)), {station});
}

void TimedNetwork::keep_shifts() {
  if (!std::exchange(keeps_shifts_, true)) {
    for (const Index station : scheduled_) {
      if (!is_called_[station]) {
        change_shift(station);
      }
    }
  }
}

[[gnu::always_inline]] inline void TimedNetwork::finish(JobId id) {
  if (id != kNone) {
    set_clock();
    flow_->finish_service(id, flow_->queues.floor.jobs[id].place);
  }
}

void TimedNetwork::handle(GiveUp message) {
  set_clock();
  flow_->abandon(message.job);
}

void TimedNetwork::handle(Call message) {
  if (message.station == kNone) {
    set_clock();
    keep_shifts();
    flow_->admit_arrivals();
    call_at(flow_->sources.next_time(), {});
  } else if (flow_->queues.floor.jobs.size() == 0) {
    is_called_[message.station] = false;
    keeps_shifts_ = false;
  } else {
    set_clock();
    change_shift(message.station);
  }
}

void TimedNetwork::handle(const Visit& visit) {
  const Index ticket = ticket_for(visit);
  set_clock();
  keep_shifts();
  flow_->admit(static_cast<Index>(visit.entrance), ticket);
}

template <Message M>
[[gnu::always_inline]] inline void TimedNetwork::receive(const M& message) {
  if (context().now() >= checkpoint) [[unlikely]] {
    hooks.on_checkpoint();
  }
  handle(message);
  if (flow_->accounts.ledger.counters.completions >= goal || flow_->is_overfull()) [[unlikely]] {
    hooks.on_goal();
  }
}

template <Message M>
void StationsEntity::receive(const EntityContext& /*context*/, const M& message) const {
  network->receive(message);
}

}  // namespace tickwise::queueing
