#pragma once

#include <cmath>
#include <functional>

#include "queueing/engine.hpp"
#include "queueing/floor.hpp"
#include "queueing/gates.hpp"

namespace tickwise::queueing {

/// Makes and ends the jobs of a run, and writes what they do into its ledger.
class JobAccounts {
 public:
  JobAccounts(Floor& floor, const EngineOptions& options);

  JobId create(Index place, Index ticket);
  JobId create_task(JobId parent, Index family);
  void destroy(JobId id);
  /// The job has left or is lost. Returns true if it is of a closed class, and so must start again.
  bool end(JobId id, bool lost);

  [[gnu::always_inline]] void begin_visit(JobId id, Index place) {
    Job& job = floor_->jobs[id];
    if (floor_->places[place].is_home && floor_->places[place].station == job.home) {
      if (job.is_in_cycle) [[likely]] {
        ledger.add_response(job.origin, floor_->now - job.born);
        if (is_watched_) [[unlikely]] {
          record_job(ledger.jobs, job, Outcome::finished);
        }
      } else {
        ledger.classes[job.origin].area += floor_->now - job.born;
        job.is_in_cycle = true;
      }
      job.born = floor_->places[place].is_delay ? kUnknown : floor_->now;
    }
    if (ledger.keeps_moves) [[unlikely]] {
      ledger.moves.emplace_back(place, 1);
    }
  }

  [[gnu::always_inline]] void end_visit(JobId id, Index place, Outcome outcome) {
    Job& job = floor_->jobs[id];
    const double now = floor_->now;
    Totals& totals = ledger.places[place];
    ++(outcome == Outcome::finished ? totals.finished : totals.abandoned);
    totals.response += now - job.entered;
    totals.waiting += job.waited + now;
    if (is_watched_) [[unlikely]] {
      watch_departure(job, outcome);
    }
    if (floor_->places[place].is_delay && std::isnan(job.born)) {
      job.born = now;
    }
    job.status = Job::Status::between;
  }

  void turn_away(JobId id, Index place);

  Batch close_batch(const Gates& gates, bool final);
  void require_no_deadlock(const Gates& gates) const;
  /// Appends the records so far, with those of the jobs still present.
  void add_records(Result& result, std::uint32_t replication) const;

  Ledger ledger;
  /// Told of the end of each job that has a ticket.
  std::function<void(Index ticket, bool lost, double response_time)> on_end;

 private:
  [[nodiscard]] Record record_of(const Job& job, Index place, Outcome outcome) const;
  void record_job(std::vector<Record>& records, const Job& job, Outcome outcome) const;
  void record_visit(std::vector<Record>& records, const Job& job, Outcome outcome) const;
  void watch_departure(const Job& job, Outcome outcome);

  Floor* floor_;
  bool is_watched_;
  std::vector<std::optional<Draws>> priorities_;  ///< by class
};

}  // namespace tickwise::queueing
