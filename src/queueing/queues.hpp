#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "queueing/floor.hpp"
#include "queueing/waiting_line.hpp"

namespace tickwise::queueing {

/// Applies each station's discipline: who is served, who waits, and who is preempted. `Servers`
/// decides when a service ends, as `MarkovServers` does by rates and `TimedServers` by events.
template <class Servers, class Chances>
class Queues {
 public:
  template <class... Arguments>
  Queues(const Plan& plan, Chances chances, Arguments&&... arguments)
      : floor(plan),
        dice(std::forward<Chances>(chances)),
        servers(floor, std::forward<Arguments>(arguments)...) {
    for (const StationPlan& station : plan.stations) {
      queues_.emplace_back(station);
    }
  }
  Queues(const Queues&) = delete;
  Queues& operator=(const Queues&) = delete;
  ~Queues() = default;

  [[gnu::always_inline]] void arrive(JobId id, Index place) {
    const Place& at = floor.places[place];
    Queue& queue = queues_[at.station];
    Job& job = check_in(id, place);
    if (queue.occupied < queue.seats) {
      start(id, queue);
    } else if (!queue.preempts || !preempt_for(id, queue)) {
      queue.line.push(id, job);
      if (at.patience != nullptr) {
        servers.start_patience(id);
      }
    }
    refresh(at.station);
  }

  /// The job's service has ended. It keeps its server until `release`, which or `refresh` follows.
  [[gnu::always_inline]] void halt(JobId id) {
    Job& job = floor.jobs[id];
    ShareGroup& group = floor.groups[floor.places[job.place].group];
    job.waited += group.lag_at(floor.now) - floor.now;
    job.status = Job::Status::waiting;
    --group.jobs;
  }

  [[gnu::always_inline]] void release(JobId id) {
    const Index station = floor.places[floor.jobs[id].place].station;
    Queue& queue = queues_[station];
    servers.vacate(id);
    --queue.occupied;
    --floor.present[station];
    if (queue.line.size() > 0 && queue.occupied < queue.seats) {
      start_next(queue);
    }
    refresh(station);
  }

  /// Takes a job out of its line.
  void abandon(JobId id) {
    const Index station = floor.places[floor.jobs[id].place].station;
    queues_[station].line.remove(id, floor.jobs);
    if (floor.places[floor.jobs[id].place].patience != nullptr) {
      servers.end_patience(id);
    }
    --floor.present[station];
    refresh(station);
  }

  void set_servers(Index station, Index count) {
    Queue& queue = queues_[station];
    queue.set_servers(floor.plan->stations[station], count);
    for (JobId last = kNone;
         queue.occupied > queue.seats && (last = last_served(station)) != kNone;) {
      displace(last, queue);
    }
    while (queue.line.size() > 0 && queue.occupied < queue.seats) {
      start_next(queue);
    }
    refresh(station);
  }

  /// Brings the shares and the servers up to date with who is present.
  [[gnu::always_inline]] void refresh(Index station) {
    const Queue& queue = queues_[station];
    if (queue.is_weighted) {
      floor.share_by_weight(floor.plan->stations[station], queue.shared);
    } else {
      ShareGroup& group = floor.groups[queue.first_place];
      group.set_share(floor.now, std::min(1.0, queue.shared / std::max(group.jobs, 1.0)));
    }
    servers.refresh(station);
  }

  [[nodiscard]] WaitingLine& line(Index station) { return queues_[station].line; }

  /// For the solver, which rebuilds a state by adding jobs just as they are. `refresh` follows.
  void restore(JobId id, Index place, Index phase, Job::Status status) {
    Queue& queue = queues_[floor.places[place].station];
    Job& job = check_in(id, place);
    job.phase = phase;
    if (status == Job::Status::serving) {
      start(id, queue);
    } else if (status == Job::Status::between) {
      ++queue.occupied;
    } else {
      queue.line.push(id, job);
      if (floor.places[place].patience != nullptr) {
        servers.start_patience(id);
      }
    }
  }

  /// The reverse of `restore`, for a job that is on a server.
  void unseat(JobId id) {
    if (floor.jobs[id].status == Job::Status::serving) {
      servers.stop(id);
      halt(id);
    }
    const Index station = floor.places[floor.jobs[id].place].station;
    --queues_[station].occupied;
    --floor.present[station];
  }

  Floor floor;
  Chances dice;  ///< `Dice`, or a reference to an `Enumerator`
  Servers servers;

 private:
  struct Queue {
    explicit Queue(const StationPlan& station)
        : first_place(station.first_place),
          preempts(station.discipline.preempts),
          is_weighted(station.discipline.is_weighted()),
          takes_turns(station.discipline.rank != Discipline::Rank::none || preempts ||
                      station.node->shifts),
          line(station.discipline.order,
               takes_turns && station.discipline.order != Discipline::Order::random) {
      set_servers(station, station.servers);
    }

    void set_servers(const StationPlan& station, Index count) {
      const bool shares = station.discipline.sharing != Discipline::Sharing::none;
      seats = shares ? kNone : count;
      shared = shares ? count : kNever;
    }

    Index occupied = 0;  ///< seats, by jobs in service or blocked
    Index seats = 0;
    double shared = 0;  ///< the servers that those in service divide among them
    Index first_place;
    bool preempts;
    bool is_weighted;
    bool takes_turns;
    WaitingLine line;
  };

  [[gnu::always_inline]] Job& check_in(JobId id, Index place) {
    const Place& at = floor.places[place];
    Job& job = floor.jobs[id];
    ++floor.present[at.station];
    job.place = place;
    job.entered = floor.now;
    job.waited = -floor.now;
    job.status = Job::Status::waiting;
    servers.prepare(id);
    if (queues_[at.station].takes_turns) {
      give_rank(job, at);
    }
    return job;
  }

  void give_rank(Job& job, const Place& at) {
    const Discipline& discipline = floor.plan->stations[at.station].discipline;
    ++turns_;
    job.turn = discipline.order == Discipline::Order::newest ? -turns_ : turns_;
    job.rank = at.rank;
    if (discipline.ranks_by_size()) {
      job.rank = discipline.rank == Discipline::Rank::short_job ? job.work : -job.work;
    } else if (discipline.rank == Discipline::Rank::priority && !std::isnan(job.priority)) {
      job.rank = job.priority;
    }
  }

  [[gnu::always_inline]] void start(JobId id, Queue& queue) {
    Job& job = floor.jobs[id];
    ShareGroup& group = floor.groups[floor.places[job.place].group];
    ++queue.occupied;
    ++group.jobs;
    job.waited += floor.now - group.lag_at(floor.now);
    job.status = Job::Status::serving;
    servers.start(id, dice);
  }

  [[gnu::always_inline]] void start_next(Queue& queue) {
    const JobId id = queue.line.pop(floor.jobs, dice[queue.first_place]);
    if (floor.places[floor.jobs[id].place].patience != nullptr) {
      servers.end_patience(id);
    }
    start(id, queue);
  }

  /// The job in service that all others outrank, if there is any.
  JobId last_served(Index station) {
    JobId last = kNone;
    servers.for_each_serving(station, [&](JobId id) {
      if (last == kNone || floor.jobs[last].outranks(floor.jobs[id])) {
        last = id;
      }
    });
    return last;
  }

  void displace(JobId id, Queue& queue) {
    servers.stop(id);
    servers.vacate(id);
    halt(id);
    --queue.occupied;
    queue.line.push(id, floor.jobs[id]);
  }

  [[gnu::noinline]] bool preempt_for(JobId id, Queue& queue) {
    const JobId last = last_served(floor.places[queue.first_place].station);
    if (last == kNone || !floor.jobs[id].outranks(floor.jobs[last])) {
      return false;
    }
    displace(last, queue);
    start(id, queue);
    return true;
  }

  std::vector<Queue> queues_;
  std::int64_t turns_ = 0;
};

}  // namespace tickwise::queueing
