#include "queueing/ledger.hpp"

#include <numeric>
#include <utility>

#include "core/require.hpp"

namespace tickwise::queueing {
namespace {

constexpr std::size_t kMaxRecords = 20'000'000;

/// Turns `ages` into the change since `closed`, and `closed` into the totals up to now if `final`.
void settle(std::vector<Totals>& ages, const std::vector<Totals>& sums, std::vector<Totals>& closed,
            bool final) {
  for (std::size_t i = 0; i < sums.size(); ++i) {
    Totals total = sums[i];
    total.area += total.response + ages[i].area;
    total.waiting_area = total.waiting + ages[i].waiting_area;
    ages[i] = total;
    ages[i].add(closed[i], -1);
    if (final) {
      closed[i] = total;
    }
  }
}

}  // namespace

void Batch::append(const Batch& next) {
  for (std::size_t place = 0; place < places.size(); ++place) {
    places[place].add(next.places[place]);
  }
  for (std::size_t job_class = 0; job_class < classes.size(); ++job_class) {
    classes[job_class].add(next.classes[job_class]);
    responses[job_class].merge(next.responses[job_class]);
  }
  end = next.end;
  backlog = next.backlog;
}

Ledger::Ledger(const Plan& plan, bool records)
    : places(plan.places.size()),
      classes(plan.classes.size()),
      keeps_records(records),
      gates_(plan.stations.size() + plan.network.regions().size()),
      responses_(classes.size()),
      closed_{0, 0, places, classes, {}, {}} {}

void Ledger::Responses::flush() { tally.add(std::span(recent).first(std::exchange(count, 0))); }

void Ledger::add_responses(Index job_class, std::span<const double> times) {
  classes[job_class].finished += static_cast<double>(times.size());
  classes[job_class].response += std::reduce(times.begin(), times.end());
  responses_[job_class].tally.add(times);
}

Batch Ledger::blank(double now) const {
  return {closed_.end,
          now,
          std::vector<Totals>(places.size()),
          std::vector<Totals>(classes.size()),
          {},
          std::vector<double>(gates_)};
}

Batch Ledger::close(Batch ages, bool final) {
  settle(ages.places, places, closed_.places, final);
  settle(ages.classes, classes, closed_.classes, final);
  for (Responses& it : responses_) {
    it.flush();
    ages.responses.push_back(final ? std::exchange(it.tally, {}) : it.tally);
  }
  if (final) {
    closed_.end = ages.end;
  }
  return ages;
}

Record& Ledger::add_record(std::vector<Record>& records, const Record& record) {
  if (records.size() == kMaxRecords) {
    refuse("the records passed their limit of 20 million; give fewer completions=");
  }
  return records.emplace_back(record);
}

}  // namespace tickwise::queueing
