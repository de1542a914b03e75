#pragma once

#include <cmath>
#include <functional>
#include <utility>

#include "queueing/circulation.hpp"
#include "queueing/engine.hpp"
#include "queueing/job_accounts.hpp"
#include "queueing/queues.hpp"
#include "queueing/sources.hpp"

namespace tickwise::queueing {

/// The jobs of one run, from arrival to departure. The sampler and the kernel differ only in their
/// `Servers`, and in how they find the next event.
template <class Servers>
class JobFlow {
 public:
  template <class... Arguments>
  JobFlow(const Plan& plan, const EngineOptions& options, Arguments&&... arguments)
      : queues(plan, Dice(plan, options.seed, "order"), std::forward<Arguments>(arguments)...),
        accounts(queues.floor, options),
        sources(plan, options.seed),
        route_dice(plan, options.seed, "routing"),
        circulation_(*this, plan, queues.floor.present, accounts.ledger.places, options.seed) {}

  // For engines.

  void place_initial_jobs() {
    for (const auto& [place, jobs] : queues.floor.plan->initial) {
      for (std::int64_t count = 0; count < jobs; ++count) {
        admit(place);
      }
    }
  }

  void admit(Index place, Index ticket = kNone) {
    circulation_.admit(accounts.create(place, ticket), place);
  }

  /// Those that `sources` has next.
  void admit_arrivals() {
    const auto [place, jobs] = sources.pop();
    for (Index count = 0; count < jobs; ++count) {
      admit(place);
    }
  }

  [[gnu::always_inline]] void finish_service(JobId id, Index place) {
    ++accounts.ledger.counters.completions;
    queues.floor.jobs[id].finished = queues.floor.now;
    queues.halt(id, place);
    circulation_.pass_on(id, place);
  }

  void abandon(JobId id) {
    const Index place = queues.floor.jobs[id].place;
    queues.abandon(id);
    accounts.end_visit(id, place, Outcome::abandoned);
    circulation_.abandon(id, place);
  }

  [[nodiscard]] bool is_overfull() const {
    return queues.floor.jobs.size() > std::size_t{kMaxJobs};
  }

  Batch close_batch(bool final) { return accounts.close_batch(circulation_.gates, final); }
  void require_no_deadlock() const { accounts.require_no_deadlock(circulation_.gates); }

  // For `Circulation`.

  [[gnu::always_inline]] void enter(JobId id, Index place) {
    accounts.begin_visit(id, place);
    queues.arrive(id, place);
  }

  [[gnu::always_inline]] void leave(JobId id, Index place) {
    accounts.end_visit(id, place, Outcome::finished);
    queues.release(id, place);
  }

  void hold(JobId /*id*/, Index place) { queues.refresh(queues.floor.places[place].station); }

  void turn_away(JobId id, Index place) {
    accounts.turn_away(id, place);
    queues.servers.skip(place);
  }

  void end(const Move& move, bool lost) {
    if (queues.floor.jobs[move.job].family != kNone) {
      family_of(move.job).lost_at = lost ? move.to : family_of(move.job).lost_at;
      end_task(move);
    } else if (accounts.end(move.job, lost)) {
      const Plan& plan = *queues.floor.plan;
      circulation_.send({move.job, plan.classes[plan.places[move.to].job_class].restart});
    }
  }

  void fork(const Move& move) {
    const Index family = families_.take();
    families_[family] = {.parent = move.job};
    for (const auto& [to, count] : queues.floor.places[move.to].branches) {
      for (Index task = 0; task < static_cast<Index>(count); ++task) {
        circulation_.send({accounts.create_task(move.job, family), to});
        ++families_[family].tasks;
      }
    }
  }

  void join(const Move& move) {
    if (queues.floor.jobs[move.job].family == kNone) {
      circulation_.send({move.job, circulation_.route(move.to)});
      return;
    }
    Family& family = family_of(move.job);
    family.joined_at = move.to;
    if (++family.joined == queues.floor.places[move.to].node->quorum && family.parent != kNone) {
      circulation_.send({std::exchange(family.parent, kNone), circulation_.route(move.to)});
    }
    end_task(move);
  }

  Dice& station_dice() { return queues.dice; }

  Queues<Servers, Dice> queues;
  JobAccounts accounts;
  Sources sources;
  Dice route_dice;

 private:
  /// The tasks of one fork.
  struct Family {
    JobId parent = kNone;  ///< until it goes on
    Index tasks = 0;       ///< that have not ended
    Index joined = 0;
    Index joined_at = kNone;
    Index lost_at = kNone;
  };

  Family& family_of(JobId task) { return families_[queues.floor.jobs[task].family]; }

  void end_task(const Move& move) {
    const Index index = queues.floor.jobs[move.job].family;
    Family& family = families_[index];
    accounts.destroy(move.job);
    if (--family.tasks > 0) {
      return;
    }
    families_.give_back(index);
    if (family.parent == kNone) {
      return;
    }
    if (family.lost_at != kNone) {
      circulation_.send({.job = family.parent, .to = family.lost_at, .is_doomed = true});
    } else {
      const bool has_joined = family.joined_at != kNone;  // or else they have all left
      circulation_.send(
          {family.parent, has_joined ? circulation_.route(family.joined_at) : move.to});
    }
  }

  Circulation<JobFlow> circulation_;
  Pool<Family> families_;
};

}  // namespace tickwise::queueing
