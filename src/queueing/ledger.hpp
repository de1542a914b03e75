#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "queueing/plan.hpp"
#include "queueing/totals.hpp"
#include "tickwise/queueing/result.hpp"

namespace tickwise::queueing {

struct Counters {
  std::int64_t completions = 0;
  std::int64_t arrived = 0;
  std::int64_t finished = 0;
  std::int64_t lost = 0;
};

/// The statistics of one run. It sums the times of jobs as they leave, so an event costs a few
/// additions. The integrals come from those sums and the ages of the jobs still there.
class Ledger {
 public:
  Ledger(const Plan& plan, bool records);

  /// A job or a cycle has finished.
  [[gnu::always_inline]] void add_response(Index job_class, double time) {
    ++classes[job_class].finished;
    classes[job_class].response += time;
    Responses& it = responses_[job_class];
    it.recent[it.count++] = time;
    if (it.count == it.recent.size()) [[unlikely]] {
      it.flush();
    }
  }
  void add_responses(Index job_class, std::span<const double> times);

  /// For the engine to fill in: the ages of the jobs present as areas, and the backlog.
  [[nodiscard]] Batch blank(double now) const;
  /// Completes such a batch with all that happened since the last one that was `final`.
  Batch close(Batch ages, bool final);

  /// Refuses to go beyond the limit on records.
  static Record& add_record(std::vector<Record>& records, const Record& record);

  Counters counters;
  /// Since time 0. `area` has only the time of jobs that were lost on their way.
  std::vector<Totals> places;
  std::vector<Totals> classes;

  bool keeps_records;
  std::vector<Record> jobs;
  std::vector<Record> visits;
  /// For a sample path: each place that a job entered (+1) or left (-1).
  bool keeps_moves = false;
  std::vector<std::pair<Index, int>> moves;

 private:
  struct Responses {
    std::size_t count = 0;
    std::array<double, 256> recent{};
    Tally tally;

    void flush();
  };

  std::size_t gates_;
  std::vector<Responses> responses_;
  Batch closed_;  ///< from time 0
};

}  // namespace tickwise::queueing
