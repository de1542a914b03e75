#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tickwise/collectives/replay.hpp"

namespace tickwise::collectives {

/// Which host each rank of each job is on, and its *seat* among the ranks there.
class Seating {
 public:
  static constexpr std::int64_t kMaxSeats = 65'536;

  struct Seat {
    net::HostId host;
    std::uint32_t number = 0;
  };
  struct Occupant {
    std::uint32_t job = 0;
    std::uint32_t rank = 0;
  };

  Seating(std::span<const Job> jobs, std::uint32_t hosts, const ReplayOptions& options);

  /// By rank.
  [[nodiscard]] std::span<const Seat> seats(std::uint32_t job) const { return seats_[job]; }
  /// By seat.
  [[nodiscard]] std::span<const Occupant> at(net::HostId host) const {
    return {occupants_.data() + first_[host.index], occupants_.data() + first_[host.index + 1]};
  }

 private:
  std::vector<std::vector<Seat>> seats_;
  std::vector<Occupant> occupants_;
  std::vector<std::uint32_t> first_;  ///< of each host's occupants
};

/// The fewest that the jobs and the background fit on. It also checks the jobs.
std::int64_t hosts_needed(std::span<const Job> jobs, const ReplayOptions& options);

}  // namespace tickwise::collectives
