#include "queueing/table.hpp"

#include <algorithm>
#include <cmath>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "queueing/traffic.hpp"

namespace tickwise::queueing {
namespace {

const Row& find_row(const std::vector<Row>& rows, std::string_view station,
                    std::string_view job_class) {
  const auto found = std::ranges::find_if(
      rows, [&](const Row& it) { return it.station == station && it.job_class == job_class; });
  if (found == rows.end()) {
    refuse("the result has no row for class \"{}\"{}", job_class,
           station.empty() ? "" : formatted(" at \"{}\"", station));
  }
  return *found;
}

}  // namespace

const Row& Result::station(std::string_view name, std::string_view job_class) const {
  return find_row(stations, name, job_class);
}

const Row& Result::job_class(std::string_view name) const { return find_row(classes, "", name); }

template <class Figure>
std::span<const Part> Table::parts(Figure figure) {
  parts_.clear();
  for (std::size_t i = 0; i < batches_.size(); ++i) {
    parts_.push_back(figure(totals_[i], *batches_[i]));
  }
  return parts_;
}

Row Table::row(std::string station, std::string job_class, bool can_lose) {
  const auto per_second = [&](double Totals::* sum) {
    return estimator_.estimate(parts([&](const Totals& it, const Batch& batch) {
      return Part{it.*sum, batch.end - batch.start};
    }));
  };
  const auto per_job = [&](double Totals::* sum) {
    return estimator_.estimate(parts(
        [&](const Totals& it, const Batch&) { return Part{it.*sum, it.finished + it.abandoned}; }));
  };
  Row row{std::move(station), std::move(job_class), time_};
  row.jobs = per_second(&Totals::area);
  row.throughput = per_second(&Totals::finished);
  row.abandonment = per_second(&Totals::abandoned);
  row.response_time = per_job(&Totals::response);
  row.waiting_time = per_job(&Totals::waiting);
  // Times are differences of clock readings, which in a long run have lost their last digits.
  const double resolution = batches_.back()->end * 0x1p-52;
  row.response_time.half_width += row.response_time.value > 0 ? resolution : 0;
  double offered = 0;
  row.loss = estimator_.estimate(parts([&](const Totals& it, const Batch&) {
    offered += it.finished + it.abandoned + it.lost;
    return Part{it.abandoned + it.lost, it.finished + it.abandoned + it.lost};
  }));
  if (!can_lose) {
    row.loss = {0, 0};
  } else if (row.loss.value == 0) {
    row.loss.half_width = std::min(1.0, 3 / offered);  // to see none is no proof that there is none
  }
  return row;
}

Row Table::station_row(const StationPlan& station, Index first, Index end, std::string job_class) {
  totals_.assign(batches_.size(), {});
  bool can_lose = false;
  for (Index place = first; place < end; ++place) {
    can_lose = can_lose || plan_->can_lose(plan_->places[place]);
    for (std::size_t i = 0; i < batches_.size(); ++i) {
      totals_[i].add(batches_[i]->places[place]);
    }
  }
  Row made = row(station.node->name, std::move(job_class), can_lose);
  made.utilization = estimator_.estimate(parts([&](const Totals& it, const Batch& batch) {
    return Part{it.area - it.waiting_area, server_time(station, batch)};
  }));
  if (std::isnan(made.utilization.value)) {
    made.utilization = {0, 0};
  }
  made.utilization.value = std::min(made.utilization.value, 1.0);  // against rounding
  return made;
}

void Table::add_stations(Result& result) {
  for (const StationPlan& station : plan_->stations) {
    for (Index place = station.first_place; place < station.end_place(); ++place) {
      const std::string& name = plan_->classes[plan_->places[place].job_class].description->name;
      result.stations.push_back(station_row(station, place, place + 1, name));
    }
    Row all = station.place_count == 1
                  ? result.stations.back()
                  : station_row(station, station.first_place, station.end_place(), {});
    all.job_class = "all";
    result.stations.push_back(std::move(all));
  }
}

Estimate Table::percentile(Index job_class, const Tally& all, double share) {
  // The interval for the share of jobs below the percentile, mapped back to times.
  const double value = all.quantile(share);
  const double margin = estimator_
                            .estimate(parts([&](const Totals&, const Batch& batch) {
                              const Tally& tally = batch.responses[job_class];
                              return Part{tally.weight_up_to(value), tally.weight()};
                            }))
                            .half_width;
  if (std::isnan(margin)) {
    return {value};
  }
  const double bin = std::min(value / 256, all.max() - all.min());
  return {value, std::max({all.quantile(std::min(1.0, share + margin)) - value,
                           value - all.quantile(std::max(0.0, share - margin)), bin})};
}

void Table::add_classes(Result& result, bool with_percentiles) {
  const std::vector<bool> can_lose =
      plan_->leading_to(plan_->places_where([&](const Place& it) { return plan_->can_lose(it); }));
  result.response_times.resize(plan_->classes.size());
  for (Index job_class = 0; job_class < plan_->classes.size(); ++job_class) {
    const ClassPlan& plan = plan_->classes[job_class];
    totals_.clear();
    for (const Batch* const batch : batches_) {
      totals_.push_back(batch->classes[job_class]);
    }
    const bool loses = std::ranges::any_of(plan.entries, [&](Index it) { return can_lose[it]; }) ||
                       std::ranges::any_of(totals_, [](const Totals& it) { return it.lost > 0; });
    Row& made = result.classes.emplace_back(row({}, plan.description->name, loses));
    made.waiting_time = made.abandonment = {};
    if (!with_percentiles || batches_.front()->responses.empty()) {
      continue;
    }
    Tally all;
    for (const Batch* const batch : batches_) {
      all.merge(batch->responses[job_class]);
    }
    if (all.weight() > 0) {
      made.response_time_p50 = percentile(job_class, all, 0.5);
      made.response_time_p95 = percentile(job_class, all, 0.95);
      made.response_time_p99 = percentile(job_class, all, 0.99);
    }
    result.response_times[job_class].merge(all);
  }
}

double Table::correlation() {
  Tally correlations;
  totals_.resize(batches_.size());
  for (Index job_class = 0; job_class < plan_->classes.size(); ++job_class) {
    double finished = 0;
    const double own = estimator_.correlation(parts([&](const Totals&, const Batch& batch) {
      finished += batch.classes[job_class].finished;
      return Part{batch.classes[job_class].response, batch.classes[job_class].finished};
    }));
    correlations.add(own, finished > 0 ? 1 : 0);
  }
  return correlations.mean();
}

}  // namespace tickwise::queueing
