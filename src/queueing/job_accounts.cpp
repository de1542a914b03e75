#include "queueing/job_accounts.hpp"

#include "core/require.hpp"

namespace tickwise::queueing {
namespace {

bool is_at_station(const Job& job) { return job.status >= Job::Status::waiting; }

/// It is of an open class, or a task.
bool can_pile_up(const Job& job) { return job.home == kNone; }

}  // namespace

JobAccounts::JobAccounts(Floor& floor, const EngineOptions& options)
    : ledger(*floor.plan, options.records),
      floor_(&floor),
      is_watched_(options.records || options.moves) {
  ledger.keeps_moves = options.moves;
  for (const ClassPlan& job_class : floor.plan->classes) {
    priorities_.emplace_back();
    if (const std::optional<Distribution>& priority = job_class.description->random_priority) {
      priorities_.back().emplace(*priority,
                                 floor.plan->stream(options.seed, job_class.exit, "priority"));
    }
  }
}

JobId JobAccounts::create(Index place, Index ticket) {
  const JobId id = floor_->jobs.take();
  Job& job = floor_->jobs[id];
  job.origin = floor_->places[place].job_class;
  job.home = floor_->plan->classes[job.origin].home;
  job.status = Job::Status::between;
  job.born = floor_->now;
  job.is_in_cycle = job.home == kNone || floor_->places[place].station != job.home;
  std::optional<Draws>& priority = priorities_[job.origin];
  job.priority = priority ? priority->next() : kUnknown;
  job.number = static_cast<std::uint64_t>(ledger.counters.arrived++);
  job.family = kNone;
  job.ticket = ticket;
  return id;
}

JobId JobAccounts::create_task(JobId parent, Index family) {
  if (floor_->jobs.size() > kMaxJobs + (kMaxJobs / 4)) {
    refuse("the forks made over {} tasks at once", kMaxJobs);
  }
  const JobId id = floor_->jobs.take();
  Job& task = floor_->jobs[id];
  const Index epoch = task.epoch;
  task = floor_->jobs[parent];
  task.epoch = epoch;
  task.home = kNone;
  task.family = family;
  return id;
}

void JobAccounts::destroy(JobId id) {
  floor_->jobs[id].status = Job::Status::unused;
  floor_->jobs.give_back(id);
}

bool JobAccounts::end(JobId id, bool lost) {
  Job& job = floor_->jobs[id];
  const double age = floor_->now - job.born;
  if (lost) {
    ++ledger.classes[job.origin].lost;
    ledger.classes[job.origin].area += age;
  } else {
    ledger.add_response(job.origin, age);
  }
  if (is_watched_) {
    record_job(ledger.jobs, job, lost ? Outcome::lost : Outcome::finished);
  }
  if (job.home != kNone) {
    job.born = floor_->now;
    job.is_in_cycle = false;
    return true;
  }
  ++(lost ? ledger.counters.lost : ledger.counters.finished);
  if (job.ticket != kNone) {
    on_end(job.ticket, lost, age);
  }
  destroy(id);
  return false;
}

void JobAccounts::turn_away(JobId id, Index place) {
  ++ledger.places[place].lost;
  if (ledger.keeps_records && floor_->places[place].station != kNone) {
    Ledger::add_record(ledger.visits, record_of(floor_->jobs[id], place, Outcome::lost)).arrival =
        floor_->now;
  }
}

Record JobAccounts::record_of(const Job& job, Index place, Outcome outcome) const {
  const Plan& plan = *floor_->plan;
  const Place& at = plan.places[place];
  return {
      .job = job.number,
      .job_class = at.job_class,
      .station = at.node == nullptr ? 0 : static_cast<Index>(at.node - plan.network.nodes().data()),
      .outcome = outcome,
      .priority = std::isnan(job.priority) ? plan.classes[at.job_class].description->priority
                                           : job.priority,
      .departure = outcome == Outcome::unfinished ? kUnknown : floor_->now};
}

void JobAccounts::record_job(std::vector<Record>& records, const Job& job, Outcome outcome) const {
  if (ledger.keeps_records && job.is_in_cycle && !std::isnan(job.born)) {
    const Index exit = floor_->plan->classes[job.origin].exit;
    Ledger::add_record(records, record_of(job, exit, outcome)).arrival = job.born;
  }
}

void JobAccounts::record_visit(std::vector<Record>& records, const Job& job,
                               Outcome outcome) const {
  Record& record = Ledger::add_record(records, record_of(job, job.place, outcome));
  record.arrival = job.entered;
  record.waiting_time = std::max(0.0, floor_->waiting_of(job));
  record.blocked_time = outcome == Outcome::finished ? floor_->now - job.finished : 0;
}

void JobAccounts::watch_departure(const Job& job, Outcome outcome) {
  if (ledger.keeps_moves) {
    ledger.moves.emplace_back(job.place, -1);
  }
  if (ledger.keeps_records) {
    record_visit(ledger.visits, job, outcome);
  }
}

void JobAccounts::add_records(Result& result, std::uint32_t replication) const {
  const std::array tables{std::pair(&result.jobs, result.jobs.size()),
                          std::pair(&result.visits, result.visits.size())};
  result.jobs.insert(result.jobs.end(), ledger.jobs.begin(), ledger.jobs.end());
  result.visits.insert(result.visits.end(), ledger.visits.begin(), ledger.visits.end());
  for (const Job& job : floor_->jobs.all()) {
    if (job.status != Job::Status::unused && job.family == kNone) {
      record_job(result.jobs, job, Outcome::unfinished);
    }
    if (is_at_station(job)) {
      record_visit(result.visits, job, Outcome::unfinished);
    }
  }
  for (const auto& [table, first] : tables) {
    const std::span records = std::span(*table).subspan(first);
    std::ranges::stable_sort(records, {},
                             [](const Record& it) { return std::pair(it.arrival, it.job); });
    for (Record& record : records) {
      record.replication = replication;
    }
  }
}

void JobAccounts::require_no_deadlock(const Gates& gates) const {
  if (std::ranges::all_of(gates.state.waiting, [](const auto& it) { return it.empty(); })) {
    return;
  }
  std::vector<std::int64_t> blocked(floor_->present.size());
  for (const Job& job : floor_->jobs.all()) {
    if (job.status == Job::Status::blocked) {
      ++blocked[floor_->places[job.place].station];
    }
  }
  std::vector<bool> is_active(blocked.size());
  for (const Job& job : floor_->jobs.all()) {
    if (job.status == Job::Status::serving || job.status == Job::Status::waiting) {
      const Place& place = floor_->places[job.place];
      if (job.status == Job::Status::serving || place.patience != nullptr ||
          blocked[place.station] < place.node->servers) {
        is_active[place.station] = true;
      }
    }
  }
  gates.require_no_deadlock(is_active, floor_->now);
}

Batch JobAccounts::close_batch(const Gates& gates, bool final) {
  require_no_deadlock(gates);
  const double now = floor_->now;
  Batch ages = ledger.blank(now);
  for (const Job& job : floor_->jobs.all()) {
    if (job.status != Job::Status::unused && job.family == kNone && !std::isnan(job.born)) {
      ages.classes[job.origin].area += now - job.born;
    }
    if (is_at_station(job)) {
      const Place& place = floor_->places[job.place];
      ages.places[job.place].area += now - job.entered;
      ages.places[job.place].waiting_area += floor_->waiting_of(job);
      ages.backlog[place.station] += can_pile_up(job) ? 1 : 0;
    }
  }
  for (std::size_t gate = 0; gate < ages.backlog.size(); ++gate) {
    for (const Waiting& it : gates.state.waiting[gate]) {
      ages.backlog[gate] += can_pile_up(floor_->jobs[it.move.job]) ? 1 : 0;
    }
  }
  return ledger.close(std::move(ages), final);
}

}  // namespace tickwise::queueing
