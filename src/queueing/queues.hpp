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

  // These take the place as well as the job, so that the next rates do not wait for the job's data.

  [[gnu::always_inline]] void arrive(JobId id, Index place) {
    const Place& at = floor.places[place];
    Queue& queue = queues_[at.station];
    Job& job = check_in(id, place);
    if (at.is_shared) {
      start_shared(id, place);
      refresh_shared(at.station);
      return;
    }
    if (queue.occupied < queue.seats) {
      start(id, place, queue);
    } else if (!queue.preempts || !preempt_for(id, queue)) {
      queue.line.push(id, job);
      if (at.patience != nullptr) {
        servers.start_patience(id);
      }
      if (!queue.has_load_speeds) {
        return;
      }
    }
    servers.refresh(at.station);
  }

  /// The job's service has ended. It keeps its server until `release`, which or `refresh` follows.
  [[gnu::always_inline]] void halt(JobId id, Index place) {
    Job& job = floor.jobs[id];
    job.waited -= floor.now;
    job.status = Job::Status::blocked;
    if (const Place& at = floor.places[place]; at.is_shared) {
      ShareGroup& group = floor.groups[at.group];
      job.waited += group.lag_at(floor.now);
      --group.jobs;
    }
  }

  [[gnu::always_inline]] void release(JobId id, Index place) {
    const Place& at = floor.places[place];
    --floor.present[at.station];
    if (at.is_shared) {
      refresh_shared(at.station);
      return;
    }
    Queue& queue = queues_[at.station];
    servers.vacate(id, at.station);
    --queue.occupied;
    if (queue.line.size() > 0 && queue.occupied < queue.seats) {
      start_next(queue);
    }
    servers.refresh(at.station);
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
  void refresh(Index station) {
    const StationPlan& plan = floor.plan->stations[station];
    if (plan.place_count == 0) {
      return;
    }
    if (floor.places[plan.first_place].is_shared) {
      refresh_shared(station);
    } else {
      servers.refresh(station);
    }
  }

  [[nodiscard]] WaitingLine& line(Index station) { return queues_[station].line; }

  /// For the solver, which rebuilds a state by adding jobs just as they are. `refresh` follows.
  void restore(JobId id, Index place, Index phase, Job::Status status) {
    Queue& queue = queues_[floor.places[place].station];
    Job& job = check_in(id, place);
    job.phase = phase;
    const bool is_shared = floor.places[place].is_shared;
    if (status == Job::Status::serving) {
      is_shared ? start_shared(id, place) : start(id, place, queue);
    } else if (status == Job::Status::blocked) {
      queue.occupied += Index{!is_shared};
    } else {
      queue.line.push(id, job);
      if (floor.places[place].patience != nullptr) {
        servers.start_patience(id);
      }
    }
  }

  /// The reverse of `restore`, for a job that is on a server.
  void unseat(JobId id) {
    const Index place = floor.jobs[id].place;
    if (floor.jobs[id].status == Job::Status::serving) {
      servers.stop(id);
      halt(id, place);
    }
    const Place& at = floor.places[place];
    queues_[at.station].occupied -= Index{!at.is_shared};
    --floor.present[at.station];
  }

  Floor floor;
  Chances dice;  ///< `Dice`, or a reference to an `Enumerator`
  Servers servers;

 private:
  struct alignas(64) Queue {
    explicit Queue(const StationPlan& station)
        : first_place(station.first_place),
          preempts(station.discipline.preempts),
          is_weighted(station.discipline.is_weighted()),
          has_load_speeds(station.has_load_speeds()),
          takes_turns(station.discipline.rank != Discipline::Rank::none || preempts ||
                      station.node->shifts),
          line(station.discipline.order,
               takes_turns && station.discipline.order != Discipline::Order::random) {
      set_servers(station, station.servers);
    }

    void set_servers(const StationPlan& station, Index count) {
      seats = station.discipline.sharing == Discipline::Sharing::none ? count : kNone;
      shared = count;
      sharers = std::max(count, 1U);
    }

    Index occupied = 0;  ///< seats, by jobs in service or blocked
    Index seats = 0;
    Index shared = 0;   ///< the servers that those in service divide among them
    Index sharers = 1;  ///< up to so many jobs, each gets the most that it can
    Index first_place;
    bool preempts;
    bool is_weighted;
    bool has_load_speeds;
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
    servers.prepare(id, place);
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

  [[gnu::always_inline]] void start(JobId id, Index place, Queue& queue) {
    Job& job = floor.jobs[id];
    ++queue.occupied;
    job.waited += floor.now;
    job.status = Job::Status::serving;
    servers.start(id, place, dice);
  }

  [[gnu::always_inline]] void start_shared(JobId id, Index place) {
    Job& job = floor.jobs[id];
    ShareGroup& group = floor.groups[floor.places[place].group];
    ++group.jobs;
    job.waited = -group.lag_at(floor.now);
    job.status = Job::Status::serving;
    servers.start(id, place, dice);
  }

  [[gnu::always_inline]] void start_next(Queue& queue) {
    const auto [id, place] = queue.line.pop(floor.jobs, dice[queue.first_place]);
    if (floor.places[place].patience != nullptr) {
      servers.end_patience(id);
    }
    start(id, place, queue);
  }

  [[gnu::always_inline]] void refresh_shared(Index station) {
    const Queue& queue = queues_[station];

    ShareGroup& group = floor.groups[queue.first_place];
    if (queue.is_weighted) [[unlikely]] {
      floor.share_by_weight(floor.plan->stations[station], queue.shared);
    } else {
      group.set_share(floor.now, 1.0 * queue.shared / std::max(group.jobs, queue.sharers));
    }
    servers.refresh(station, group.share);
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
    const Index place = floor.jobs[id].place;
    servers.vacate(id, floor.places[place].station);
    halt(id, place);
    --queue.occupied;
    floor.jobs[id].status = Job::Status::waiting;
    queue.line.push(id, floor.jobs[id]);
  }

  [[gnu::noinline]] bool preempt_for(JobId id, Queue& queue) {
    const JobId last = last_served(floor.places[queue.first_place].station);
    if (last == kNone || !floor.jobs[id].outranks(floor.jobs[last])) {
      return false;
    }
    displace(last, queue);
    start(id, floor.jobs[id].place, queue);
    return true;
  }

  std::vector<Queue> queues_;
  std::int64_t turns_ = 0;
};

}  // namespace tickwise::queueing
