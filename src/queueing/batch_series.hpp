#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "queueing/ledger.hpp"

namespace tickwise::queueing {

/// A run of unknown length in 32 to 64 batches of equally many completions.
struct BatchSeries {
  static constexpr std::size_t kMost = 64;

  /// If it is full, joins the batches in pairs and doubles `length`.
  void make_room();

  std::vector<Batch> batches;
  std::int64_t length = 1;  ///< of a batch, in completions or periods
};

/// How many of the first batches are warm-up, and half of them if the runs never settle. Every run
/// has at least `count`.
std::size_t warm_up_batches(const Plan& plan, const std::vector<std::span<const Batch>>& runs,
                            std::size_t count);

/// Adds to the counters of a result.
void add_counters(Result& result, const Counters& counters);

}  // namespace tickwise::queueing
