#include "collectives/seating.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "core/require.hpp"

namespace tickwise::collectives {
namespace {

/// The hosts that no job was given, in the order that they are handed out.
std::vector<net::HostId> free_hosts(std::span<const Job> jobs, std::uint32_t count,
                                    const ReplayOptions& options) {
  std::vector<bool> is_given(count);
  for (const Job& job : jobs) {
    for (const net::HostId host : job.hosts) {
      is_given[host.index] = true;
    }
  }
  std::vector<net::HostId> hosts;
  RandomStream stream(options.network.simulation.seed, "placement");
  for (net::HostId host; host.index < count; ++host.index) {
    if (!is_given[host.index]) {
      hosts.push_back(host);
      if (options.placement == Placement::random) {
        std::swap(hosts.back(), hosts[stream.below(static_cast<std::uint32_t>(hosts.size()))]);
      }
    }
  }
  return hosts;
}

}  // namespace

std::int64_t hosts_needed(std::span<const Job> jobs, const ReplayOptions& options) {
  require_between(std::ssize(jobs), 1, kMaxRanks, "the number of jobs");
  require_between(options.ranks_per_host, 1, Seating::kMaxSeats, "ranks_per_host");
  std::unordered_set<std::uint32_t> given;
  std::int64_t placed = 0;
  std::int64_t ranks = 0;
  std::uint32_t highest = 0;
  for (const Job& job : jobs) {
    if (job.schedule == nullptr) {
      refuse("a job needs a schedule");
    }
    const std::int64_t size = job.schedule->extent().ranks;
    require_between(ranks += size, 1, kMaxRanks, "the number of ranks in all jobs");
    if (job.hosts.empty()) {
      placed += (size + options.ranks_per_host - 1) / options.ranks_per_host;
    } else if (std::ssize(job.hosts) != size) {
      refuse("a placement lists {} hosts for {} ranks", job.hosts.size(), size);
    }
    for (const net::HostId host : job.hosts) {
      given.insert(host.index);
      highest = std::max(highest, host.index);
    }
  }
  for (const net::Flow& flow : options.background) {
    highest = std::max({highest, flow.source.index, flow.destination.index});
  }
  return std::max(placed + std::ssize(given), std::int64_t{highest} + 1);
}

Seating::Seating(std::span<const Job> jobs, std::uint32_t hosts, const ReplayOptions& options)
    : first_(hosts + 1) {
  net::require_valid(options.background, hosts);
  for (const Job& job : jobs) {
    for (const net::HostId host : job.hosts) {
      net::require_host(host, hosts, "a host in the placement");
    }
  }
  if (const std::int64_t needed = hosts_needed(jobs, options); std::cmp_greater(needed, hosts)) {
    refuse("the ranks need {} hosts, but the topology has {}; see placement and ranks_per_host",
           needed, hosts);
  }
  const std::vector<net::HostId> free = free_hosts(jobs, hosts, options);
  const auto each = static_cast<std::uint32_t>(options.ranks_per_host);
  std::size_t next_free = 0;
  for (const Job& job : jobs) {
    std::vector<Seat>& seats = seats_.emplace_back(job.schedule->extent().ranks);
    for (std::uint32_t rank = 0; rank < seats.size(); ++rank) {
      const net::HostId host =
          job.hosts.empty() ? free[next_free + (rank / each)] : job.hosts[rank];
      seats[rank] = {host, first_[host.index + 1]++};
      require_between(seats[rank].number + 1, 1, kMaxSeats, "the number of ranks on a host");
    }
    next_free += job.hosts.empty() ? (seats.size() + each - 1) / each : 0;
  }
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
  occupants_.resize(first_.back());
  for (std::uint32_t job = 0; job < seats_.size(); ++job) {
    for (std::uint32_t rank = 0; rank < seats_[job].size(); ++rank) {
      const Seat seat = seats_[job][rank];
      occupants_[first_[seat.host.index] + seat.number] = {job, rank};
    }
  }
}

}  // namespace tickwise::collectives
