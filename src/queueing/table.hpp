#pragma once

#include <span>
#include <vector>

#include "queueing/estimate.hpp"
#include "queueing/plan.hpp"
#include "queueing/totals.hpp"

namespace tickwise::queueing {

/// Turns batches into the rows of a result. An exact solution is one batch of one second.
class Table {
 public:
  /// `batches` are those of `runs` replications, one after another.
  Table(const Plan& plan, std::vector<const Batch*> batches, std::size_t runs, double time = 0)
      : plan_(&plan), batches_(std::move(batches)), estimator_(runs), time_(time) {}

  void add_stations(Result& result);
  void add_classes(Result& result, bool with_percentiles = true);
  /// The mean over the classes of how the response times of successive batches correlate.
  double correlation();

 private:
  template <class Figure>
  std::span<const Part> parts(Figure figure);
  /// Of `totals_`.
  Row row(std::string station, std::string job_class, bool can_lose);
  Row station_row(const StationPlan& station, Index first, Index end, std::string job_class);
  Estimate percentile(Index job_class, const Tally& all, double share);

  const Plan* plan_;
  std::vector<const Batch*> batches_;
  Estimator estimator_;
  double time_;
  std::vector<Totals> totals_;  ///< of the present row, by batch
  std::vector<Part> parts_;
};

}  // namespace tickwise::queueing
