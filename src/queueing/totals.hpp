#pragma once

#include <vector>

#include "tickwise/core/statistics.hpp"

namespace tickwise::queueing {

/// Sums over a stretch of time, for a place or for a class from end to end.
struct Totals {
  double finished = 0;
  double response = 0;  ///< of those that finished or were abandoned
  double waiting = 0;
  double abandoned = 0;
  double lost = 0;
  double area = 0;  ///< the integral of the jobs present
  double waiting_area = 0;

  void add(const Totals& other, double factor = 1) {
    finished += factor * other.finished;
    response += factor * other.response;
    waiting += factor * other.waiting;
    abandoned += factor * other.abandoned;
    lost += factor * other.lost;
    area += factor * other.area;
    waiting_area += factor * other.waiting_area;
  }
};

/// What happened over one stretch of a run.
struct Batch {
  double start = 0;
  double end = 0;
  std::vector<Totals> places{};
  std::vector<Totals> classes{};
  std::vector<Tally> responses{};  ///< by class; none in an exact solution
  /// At the end, the open jobs and tasks at or waiting for each station, and then waiting for each
  /// region.
  std::vector<double> backlog{};

  /// Extends it by the batch that follows.
  void append(const Batch& next);
};

}  // namespace tickwise::queueing
