#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tickwise/collectives/schedule.hpp"

namespace tickwise::collectives {

/// A collective operation, as MPI defines it. Each rank reads its input buffer and fills its output
/// buffer, with a scratch buffer of twice the larger of those at any rank.
struct Call {
  /// One of `collective_names()`.
  std::string collective = "allreduce";
  /// One of `algorithm_names(collective)`; by default the first.
  std::string algorithm{};
  std::int64_t ranks = 1;
  /// Elements. For allreduce, broadcast, reduce and scan they are the whole vector. For the others
  /// they are one rank's block of it.
  std::uint64_t count = 0;
  /// In place of `count`: a block for each rank. In an all-to-all, what is sent to each.
  std::vector<std::uint64_t> counts{};
  /// For one rank of an all-to-all: what it gets from each, if those differ.
  std::vector<std::uint64_t> receive_counts{};
  std::int64_t root = 0;
  /// If not, operands are combined in the order of their ranks. An algorithm that cannot do that,
  /// or cannot take unequal blocks, gives way to pairwise exchange.
  bool is_commutative = true;

  /// Adds the steps that copy and reduce, which a replay does not need.
  bool moves_data = false;
  Duration reduction_per_element{};
  /// Each rank begins the next as soon as it has finished one.
  std::int64_t repeats = 1;
};

std::vector<std::string_view> collective_names();
std::vector<std::string_view> algorithm_names(std::string_view collective);

/// The steps are computed as they are needed, in rounds: a rank goes on when all its steps so far
/// are complete.
std::shared_ptr<const Schedule> schedule_of(Call call);

}  // namespace tickwise::collectives
