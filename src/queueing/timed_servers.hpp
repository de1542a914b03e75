#pragma once

#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "queueing/chance.hpp"
#include "queueing/floor.hpp"
#include "tickwise/kernel/context.hpp"
#include "tickwise/queueing/attachment.hpp"

namespace tickwise::queueing {

class TimedNetwork;

/// A job has had all its service on a server of its own.
struct Finish {
  JobId job;
  Index epoch;
};
/// The first job at a station that shares its servers may be done.
struct Alarm {
  Index station;
  Index epoch;
};
struct GiveUp {
  JobId job;
};
/// The next arrival, or with a station the next change of its servers.
struct Call {
  Index station = kNone;
};

/// All the stations of a network are one entity, since jobs move between them in no time.
struct StationsEntity {
  using Inbox = Messages<Finish, Alarm, GiveUp, Call, Visit>;
  std::shared_ptr<TimedNetwork> network;

  template <Message M>
  void receive(const EntityContext& context, const M& message) const;
};

/// Service as events on the kernel, with any distribution. A job's work is drawn as it arrives.
class TimedServers {
 public:
  TimedServers(Floor& floor, const Context<StationsEntity>& context, Seed seed);

  // For `Queues`.

  [[gnu::always_inline]] void prepare(JobId id, Index place) {
    Job& job = floor_->jobs[id];
    job.work = work_[place].next();
    if (job.work == kNever) [[unlikely]] {
      refuse("{}: the trace of service times has run out; make it with repeat=True",
             floor_->plan->describe(job.place));
    }
  }

  /// A job that is turned away uses up its draw, so that the others keep theirs.
  void skip(Index place) {
    if (place < work_.size()) {
      work_[place].next();
    }
  }

  [[gnu::always_inline]] void start(JobId id, Index index, Dice& /*dice*/) {
    Job& job = floor_->jobs[id];
    const Place& place = floor_->places[index];
    Servers& servers = servers_[place.station];
    if (servers.mode == Mode::fixed) {
      schedule_finish(id, job.work * servers.slowness);
    } else if (servers.mode == Mode::shared) {
      Progress& group = advanced(place.group);
      group.finishes.emplace(group.work + job.work, id);
    } else {
      start_elastic(id, servers);
    }
  }

  void stop(JobId id);

  void vacate(JobId id, Index station) {
    Servers& servers = servers_[station];
    if (servers.has_unequal_speeds) {
      servers.free.push(floor_->jobs[id].server);
    }
  }

  void start_patience(JobId id);
  void end_patience(JobId id);

  template <class Visitor>
  void for_each_serving(Index station, Visitor visit) {
    for (const JobId id : servers_[station].serving) {
      take_stock(id);
      // One that ends at this very tick is as good as done.
      const Job& job = floor_->jobs[id];
      if (timebase.round({job.work / speed_of(job)}) > Ticks{}) {
        visit(id);
      }
    }
  }

  [[gnu::always_inline]] void refresh(Index station, double /*share*/ = 1) {
    if (servers_[station].mode == Mode::shared) {
      refresh_shared(station);
    } else if (servers_[station].mode == Mode::elastic) {
      refresh_elastic(station);
    }
  }

  // For the entity. Each returns the job whose service has ended, or `kNone`.

  JobId take(Finish message) {
    const Job& job = floor_->jobs[message.job];
    if (job.epoch != message.epoch) {
      return kNone;
    }
    if (Servers& it = servers_[floor_->places[job.place].station]; it.mode == Mode::elastic) {
      unlist(job, it);
    }
    return message.job;
  }

  JobId take(Alarm message);

  Context<StationsEntity> context;
  Timebase timebase;  ///< a copy, which is three loads nearer

 private:
  template <class Item>
  using MinHeap = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

  enum class Mode : std::uint8_t {
    fixed,    ///< a service takes the time that it is given when it starts
    elastic,  ///< it may be interrupted, or change speed
    shared
  };

  struct Servers {
    Mode mode = Mode::fixed;
    bool has_unequal_speeds = false;
    Index epoch = 0;
    double slowness = 1;
    double load_speed = 1;
    Ticks alarm = Ticks::never();  ///< of the event that is pending
    Ticks due = Ticks::never();
    Index due_group = 0;
    std::vector<JobId> serving;  ///< if elastic
    MinHeap<Index> free;         ///< if of unequal speeds; the fastest has the lowest number
  };

  /// Virtual time: all the jobs of a group get the same work, so each has a fixed finishing mark.
  struct Progress {
    double work = 0;
    double since = 0;
    double speed = 0;
    MinHeap<std::pair<double, JobId>> finishes;
  };

  [[gnu::always_inline]] void schedule_finish(JobId id, double delay) {
    context.schedule(Finish{id, ++floor_->jobs[id].epoch}, timebase.round({delay}));
  }

  Progress& advanced(Index group) {
    Progress& it = progress_[group];
    it.work = it.finishes.empty() ? 0 : it.work + (it.speed * (floor_->now - it.since));
    it.since = floor_->now;
    return it;
  }

  [[nodiscard]] double speed_of(const Job& job) const;
  /// Brings the work left of an elastic service up to date.
  void take_stock(JobId id);
  void unlist(const Job& job, Servers& servers);
  void start_elastic(JobId id, Servers& servers);
  void refresh_elastic(Index station);
  void refresh_shared(Index station);
  void arm(Index station);

  Floor* floor_;
  std::vector<Draws> work_;  ///< by place
  std::vector<std::optional<Draws>> patience_;
  std::vector<Timer> patience_timers_;  ///< by job
  std::vector<Servers> servers_;
  std::vector<Progress> progress_;  ///< by `Place::group`
};

}  // namespace tickwise::queueing
