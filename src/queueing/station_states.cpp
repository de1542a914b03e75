#include "queueing/station_states.hpp"

#include <algorithm>

#include "tickwise/queueing/result.hpp"

namespace tickwise::queueing {
namespace {

using Status = Job::Status;

/// Whether all that wait are alike, so that their number says everything.
bool has_uniform_line(const Plan& plan, const StationPlan& station) {
  return station.place_count == 1 && (!station.discipline.preempts ||
                                      plan.places[station.first_place].service->is_exponential());
}

}  // namespace

StationStates::StationStates(const Plan& plan)
    : plan_(&plan), queues_(plan, chance_), blocked_(plan.places.size()) {
  for (Index station = 0; station < plan.stations.size(); ++station) {
    if (has_uniform_line(plan, plan.stations[station])) {
      queues_.line(station) = WaitingLine(Discipline::Order::oldest, /*is_ranked=*/false);
    }
    save(station);
  }
}

std::span<const StationStates::Load> StationStates::loads(Index state) const {
  return std::span(loads_).subspan(states_[state].first_load,
                                   plan_->stations[station_of(state)].place_count);
}

JobId StationStates::make_job() {
  const JobId id = queues_.floor.jobs.take();
  queues_.floor.jobs[id].priority = kUnknown;
  return id;
}

void StationStates::add_jobs(Index place, Index phase, Status status, std::size_t count) {
  for (std::size_t added = 0; added < count; ++added) {
    const JobId id = make_job();
    queues_.restore(id, place, phase, status);
    if (status == Status::blocked) {
      blocked_[place].push_back(id);
    }
  }
}

void StationStates::clear_line(Index station, std::size_t kept) {
  WaitingLine& line = queues_.line(station);
  if (line.size() > kept) {
    for (const JobId id : line.list(queues_.floor.jobs, line.size() - static_cast<Index>(kept))) {
      queues_.abandon(id);
      queues_.floor.jobs.give_back(id);
    }
  }
}

void StationStates::load(Index state) {
  // It changes only what differs from the state before, where that is simple to tell.
  const Index index = station_of(state);
  const StationPlan& station = plan_->stations[index];
  const Code& code = *states_[state].code;
  const bool preempts = station.discipline.preempts && !has_uniform_line(*plan_, station);
  const auto remove = [&](JobId id) {
    queues_.unseat(id);
    queues_.floor.jobs.give_back(id);
  };
  std::size_t at = 1;
  std::size_t serving = 0;
  for (const MarkovServers::Stage& stage : queues_.servers.stages_of(index)) {
    const std::size_t count = preempts ? 0 : code[at];
    serving += code[at++];
    while (stage.jobs.size() > count) {
      remove(stage.jobs.back());
    }
    add_jobs(stage.place, stage.phase, Status::serving, count - stage.jobs.size());
  }
  for (Index place = station.first_place; place < station.end_place(); ++place, ++at) {
    for (std::vector<JobId>& jobs = blocked_[place]; jobs.size() > code[at]; jobs.pop_back()) {
      remove(jobs.back());
    }
    add_jobs(place, 0, Status::blocked, code[at] - blocked_[place].size());
  }
  clear_line(index, has_uniform_line(*plan_, station) && at < code.size() ? code[at + 2] : 0);
  if (has_uniform_line(*plan_, station) && at < code.size()) {
    add_jobs(code[at], kNone, Status::waiting, code[at + 2] - queues_.line(index).size());
    at = code.size();
  }
  std::vector<std::array<Index, 3>> arrivals;  // a place, a phase, and whether it is served
  for (; at < code.size(); at += 3) {
    for (Index count = 0; count < code[at + 2]; ++count) {
      arrivals.push_back({code[at], code[at + 1], Index{preempts && arrivals.size() < serving}});
    }
  }
  if (station.discipline.order == Discipline::Order::newest && queues_.line(index).is_ranked()) {
    std::ranges::reverse(arrivals);
  }
  for (const auto& [place, phase, is_served] : arrivals) {
    add_jobs(place, phase, is_served == 0 ? Status::waiting : Status::serving, 1);
  }
  queues_.refresh(index);
}

Index StationStates::save(Index index) {
  const StationPlan& station = plan_->stations[index];
  const Pool<Job>& jobs = queues_.floor.jobs;
  Code code(1, index);
  std::vector<JobId> listed;
  for (const MarkovServers::Stage& stage : queues_.servers.stages_of(index)) {
    code.push_back(count_of(stage.jobs));
    if (station.discipline.preempts && !has_uniform_line(*plan_, station)) {
      listed.insert(listed.end(), stage.jobs.begin(), stage.jobs.end());
    }
  }
  for (Index place = station.first_place; place < station.end_place(); ++place) {
    code.push_back(count_of(blocked_[place]));
  }
  const WaitingLine& line = queues_.line(index);
  if (!has_uniform_line(*plan_, station)) {
    std::ranges::sort(listed, [&](JobId a, JobId b) { return jobs[a].outranks(jobs[b]); });
    std::ranges::copy(line.list(jobs), std::back_inserter(listed));
  } else if (line.size() > 0) {
    code.append({station.first_place, kNone, line.size()});
  }
  if (station.discipline.order == Discipline::Order::random) {
    std::ranges::sort(listed, {}, [&](JobId id) { return jobs[id].place; });
  }
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const Job& job = jobs[listed[i]];
    // With one phase, a job that was preempted is like one that has not begun.
    const Index phase = plan_->places[job.place].service->is_exponential() ? kNone : job.phase;
    if (i == 0 || code[code.size() - 3] != job.place || code[code.size() - 2] != phase) {
      code.append({job.place, phase, 0});
    }
    ++code.back();
  }
  const auto [entry, is_new] = numbers_.try_emplace(std::move(code), states_.size());
  if (is_new) {
    states_.push_back({index,
                       queues_.floor.present[index],
                       steps_.size() - (2 * std::size_t{station.first_place}),
                       {},
                       0,
                       &entry->first});
    steps_.resize(steps_.size() + (2 * std::size_t{station.place_count}));
  }
  return entry->second;
}

void StationStates::find_step(Index state, Index number) {
  const Index place = number / 2;
  const Index first = count_of(outcomes_);
  chance_.for_each_outcome([&] {
    load(state);
    if (number % 2 == 0) {
      queues_.arrive(make_job(), place);
    } else {
      queues_.release(blocked_[place].back(), place);
      queues_.floor.jobs.give_back(blocked_[place].back());
      blocked_[place].pop_back();
    }
    outcomes_.push_back({save(station_of(state)), chance_.probability()});
  });
  steps_[states_[state].steps + number] = {first, count_of(outcomes_) - first};
}

void StationStates::add_events(Index state, Index index) {
  load(state);
  MarkovServers::Stage& stage = queues_.servers.stage(index);
  const double rate = queues_.servers.rate_of(stage);
  if (rate == 0) {
    return;
  }
  chance_.for_each_outcome([&] {
    load(state);
    Event::Kind kind = Event::Kind::phase;
    if (stage.phase == kNone) {
      const JobId id = pick_impatient(queues_, stage, chance_);
      queues_.abandon(id);
      queues_.floor.jobs.give_back(id);
      kind = Event::Kind::abandon;
    } else if (const JobId id = queues_.servers.advance(stage, chance_); id != kNone) {
      queues_.halt(id, stage.place);
      blocked_[stage.place].push_back(id);
      kind = Event::Kind::finish;
    }
    events_.push_back({rate * chance_.probability(), save(station_of(state)), stage.place, kind});
  });
}

void StationStates::find_events(Index state) {
  const Index index = station_of(state);
  const StationPlan& station = plan_->stations[index];
  load(state);
  states_[state].first_load = count_of(loads_);
  loads_.resize(loads_.size() + station.place_count);
  const auto load_of = [&](Index place) -> Load& {
    return loads_[states_[state].first_load + place - station.first_place];
  };
  std::vector<Index> stages;
  for (const MarkovServers::Stage& stage : queues_.servers.stages_of(index)) {
    load_of(stage.place).jobs += count_of(stage.jobs);
    load_of(stage.place).busy +=
        count_of(stage.jobs) * queues_.floor.groups[plan_->places[stage.place].group].share;
    if (!stage.jobs.empty()) {
      stages.push_back(queues_.servers.service_stage(stage.place, stage.phase));
    }
  }
  for (Index place = station.first_place; place < station.end_place(); ++place) {
    load_of(place).jobs += count_of(blocked_[place]);
    if (const Index stage = queues_.servers.patience_stage(place); stage != kNone) {
      stages.push_back(stage);
    }
  }
  if (has_uniform_line(*plan_, station)) {
    load_of(station.first_place).jobs = present(state);
  } else {
    for (const JobId id : queues_.line(index).list(queues_.floor.jobs)) {
      ++load_of(queues_.floor.jobs[id].place).jobs;
    }
  }
  const Index first = count_of(events_);
  for (const Index stage : stages) {
    add_events(state, stage);
  }
  states_[state].events = {first, count_of(events_) - first};
}

}  // namespace tickwise::queueing
