#include "queueing/timed_servers.hpp"

namespace tickwise::queueing {

TimedServers::TimedServers(Floor& floor, const Context<StationsEntity>& entity_context, Seed seed)
    : context(entity_context),
      timebase(context.timebase()),
      floor_(&floor),
      progress_(floor.places.size()) {
  const Plan& plan = *floor.plan;
  for (const StationPlan& station : plan.stations) {
    const Node& node = *station.node;
    Servers& servers = servers_.emplace_back();
    servers.has_unequal_speeds = station.has_unequal_speeds();
    servers.slowness = 1 / node.speeds.front();
    if (station.discipline.sharing > Discipline::Sharing::delay ||
        (station.servers == kNone && station.has_load_speeds())) {
      servers.mode = Mode::shared;
    } else if (station.discipline.preempts || node.shifts || servers.has_unequal_speeds ||
               station.has_load_speeds()) {
      servers.mode = Mode::elastic;
    }
    for (Index server = 0; servers.has_unequal_speeds && server < station.servers; ++server) {
      servers.free.push(server);
    }
    for (Index index = station.first_place; index < station.end_place(); ++index) {
      const Place& place = plan.places[index];
      std::ignore = timebase.constant({place.mean_service}, "a service time");
      work_.emplace_back(*place.service, plan.stream(seed, index, "service"));
      patience_.emplace_back();
      if (place.patience != nullptr) {
        patience_.back().emplace(*place.patience, plan.stream(seed, index, "patience"));
      }
    }
  }
}

void TimedServers::start_patience(JobId id) {
  const Job& job = floor_->jobs[id];
  if (std::optional<Draws>& patience = patience_[job.place]) {
    patience_timers_.resize(floor_->jobs.all().size());
    patience_timers_[id] = context.start_timer(GiveUp{id}, timebase.round({patience->next()}));
  }
}

void TimedServers::end_patience(JobId id) {
  if (id < patience_timers_.size()) {
    context.cancel(std::exchange(patience_timers_[id], {}));
  }
}

double TimedServers::speed_of(const Job& job) const {
  const Place& place = floor_->places[job.place];
  return place.node->speeds[job.server] * servers_[place.station].load_speed;
}

void TimedServers::take_stock(JobId id) {
  Job& job = floor_->jobs[id];
  job.work = std::max(0.0, job.work - (speed_of(job) * (floor_->now - job.started)));
  job.started = floor_->now;
  const Discipline& discipline =
      floor_->plan->stations[floor_->places[job.place].station].discipline;
  if (discipline.preempts && discipline.ranks_by_size()) {
    job.rank = job.work;
  }
}

void TimedServers::start_elastic(JobId id, Servers& servers) {
  Job& job = floor_->jobs[id];
  job.server = 0;
  if (servers.has_unequal_speeds) {
    job.server = servers.free.top();
    servers.free.pop();
  }
  job.started = floor_->now;
  job.phase = count_of(servers.serving);
  servers.serving.push_back(id);
  schedule_finish(id, job.work / speed_of(job));
}

void TimedServers::unlist(const Job& job, Servers& servers) {
  floor_->jobs[servers.serving.back()].phase = job.phase;
  servers.serving[job.phase] = servers.serving.back();
  servers.serving.pop_back();
}

void TimedServers::stop(JobId id) {
  take_stock(id);
  Job& job = floor_->jobs[id];
  ++job.epoch;
  unlist(job, servers_[floor_->places[job.place].station]);
}

void TimedServers::refresh_elastic(Index station) {
  Servers& servers = servers_[station];
  const double load_speed = floor_->load_speed(station);
  if (load_speed == servers.load_speed) {
    return;
  }
  std::ranges::for_each(servers.serving, [&](JobId id) { take_stock(id); });
  servers.load_speed = load_speed;
  for (const JobId id : servers.serving) {
    schedule_finish(id, floor_->jobs[id].work / speed_of(floor_->jobs[id]));
  }
}

void TimedServers::refresh_shared(Index station) {
  const StationPlan& plan = floor_->plan->stations[station];
  Servers& servers = servers_[station];
  const double speed = plan.node->speeds.front() * floor_->load_speed(station);
  const Index end = plan.discipline.is_weighted() ? plan.end_place() : plan.first_place + 1;
  double soonest = kNever;
  for (Index group = plan.first_place; group < end; ++group) {
    Progress& it = advanced(group);
    it.speed = speed * floor_->groups[group].share;
    if (it.finishes.empty() || it.speed == 0) {
      continue;
    }
    if (const double delay = (it.finishes.top().first - it.work) / it.speed; delay < soonest) {
      soonest = delay;
      servers.due_group = group;
    }
  }
  servers.due = saturating_add(context.now(), timebase.round({std::max(soonest, 0.0)}));
  if (servers.due == Ticks::never() && soonest < kNever) {
    timebase.overflow({floor_->now + soonest});
  }
  arm(station);
}

[[gnu::always_inline]] inline void TimedServers::arm(Index station) {
  Servers& servers = servers_[station];
  // An alarm that is too early stays, and sets another when it goes off.
  if (servers.due < servers.alarm) {
    servers.alarm = servers.due;
    context.schedule(Alarm{station, ++servers.epoch}, servers.due - context.now());
  }
}

JobId TimedServers::take(Alarm message) {
  Servers& servers = servers_[message.station];
  if (message.epoch != servers.epoch) {
    return kNone;
  }
  servers.alarm = Ticks::never();
  if (servers.due > context.now()) {
    arm(message.station);
    return kNone;
  }
  MinHeap<std::pair<double, JobId>>& finishes = progress_[servers.due_group].finishes;
  const JobId id = finishes.top().second;
  finishes.pop();
  return id;
}

}  // namespace tickwise::queueing
