#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tickwise/core/distribution.hpp"
#include "tickwise/queueing/discipline.hpp"
#include "tickwise/queueing/routing.hpp"
#include "tickwise/queueing/schedule.hpp"

namespace tickwise::queueing {

inline constexpr std::int64_t kMaxJobs = 10'000'000;  ///< in a network at one time
inline constexpr std::int64_t kMaxNodes = 100'000;
inline constexpr std::int64_t kMaxClasses = 1'000;

/// What a job does when there is no room. One of a closed class is never dropped.
enum class Overflow : std::uint8_t {
  drop,
  block,  ///< it waits on the server that it has just finished at; a new arrival is dropped
  wait    ///< it waits outside
};

struct Station {
  std::string name;
  std::string discipline = "fcfs";
  std::int64_t servers = 1;
  /// Replaces `servers`. When a server goes off duty, its job goes back in line to resume later.
  std::optional<Schedule> shifts{};
  /// One for all servers, or one for each. A job takes the fastest that is free.
  std::vector<double> speeds{1};
  /// Multiplies the speeds while 1, 2, ... jobs are present. The last holds for more.
  std::vector<double> load_speeds{1};
  /// It counts the jobs in service too.
  std::optional<std::int64_t> capacity{};
  Overflow when_full = Overflow::drop;
};

/// Limits the jobs in several stations and routers together.
struct Region {
  std::string name;
  std::vector<std::string> nodes;
  std::optional<std::int64_t> capacity{};
  std::map<std::string, std::int64_t> class_capacities{};
  Overflow when_full = Overflow::wait;
  std::map<std::string, Overflow> class_when_full{};
};

struct Arrivals {
  Distribution gaps;
  /// Batches a second. The gaps are stretched to match, so with exponential ones they are Poisson.
  std::optional<Schedule> pace{};
  /// The probability of each number of jobs that arrive together.
  std::map<std::int64_t, double> batch{{1, 1}};
};

/// Its maps are by the name of a node.
struct JobClass {
  std::string name;
  /// A class is closed if it has a station where its cycles start and end.
  std::string start{};
  std::int64_t population = 0;
  std::map<std::string, Arrivals> arrivals{};
  std::map<std::string, Distribution> service{};
  std::map<std::string, Route> routing{};
  /// The lower goes first.
  double priority = 0;
  /// Gives each job a priority of its own, for life.
  std::optional<Distribution> random_priority{};
  /// For "dps" and "gps". The default is 1.
  std::map<std::string, double> weights{};
  /// How long a job waits for its service to begin, before it gives up.
  std::map<std::string, Distribution> patience{};
  /// The probability of turning away on finding 0, 1, ... jobs. The last holds for more.
  std::map<std::string, std::vector<double>> balking{};
  /// The jobs present at time 0. The rest of a population is at `start`.
  std::map<std::string, std::int64_t> initial{};

  [[nodiscard]] bool is_closed() const { return !start.empty(); }
};

enum class NodeKind : std::uint8_t { station, router, fork, join, exit };

/// A station, or a point that jobs pass in no time.
struct Node : Station {
  NodeKind kind = NodeKind::station;
  std::optional<std::int64_t> quorum{};
  std::optional<std::uint32_t> region{};
};

/// A queueing network. Add a node before the regions and classes that name it. Each part is
/// checked when added, and how the classes fit together when the network is used.
class Network {
 public:
  void add_station(Station station);
  /// A place for a routing decision, such as that of a dispatcher.
  void add_router(std::string name);
  /// Splits a job into tasks, as its routing row counts them.
  void add_fork(std::string name);
  /// Gives the job back once all its tasks have come, or `quorum` of them.
  void add_join(std::string name, std::optional<std::int64_t> quorum = {});
  void add_region(Region region);
  void add_class(JobClass job_class);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<Region>& regions() const { return regions_; }
  [[nodiscard]] const std::vector<JobClass>& classes() const { return classes_; }
  /// The position in `nodes()`.
  [[nodiscard]] std::uint32_t index_of(const std::string& node) const;

 private:
  void add_node(Station description, NodeKind kind, std::optional<std::int64_t> quorum = {});
  void check_route(const std::string& from, const Route& route) const;
  void check_visits(const JobClass& job_class) const;

  std::vector<Node> nodes_;
  std::map<std::string, std::uint32_t> indexes_;
  std::vector<Region> regions_;
  std::vector<JobClass> classes_;
};

}  // namespace tickwise::queueing
