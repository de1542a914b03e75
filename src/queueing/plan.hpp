#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tickwise/core/choice.hpp"
#include "tickwise/queueing/network.hpp"

namespace tickwise::queueing {

using Index = std::uint32_t;
inline constexpr Index kNone = ~Index{0};
inline constexpr double kNever = Duration::infinite().seconds;

template <class Items>
Index count_of(const Items& items) {
  return static_cast<Index>(items.size());
}

/// The entry for `count`, of a table whose last entry holds for all further counts.
inline double entry_for(const std::vector<double>& table, std::size_t count) {
  return table[std::min(count, table.size() - 1)];
}

/// A class at a node. All movement is from place to place.
struct Place {
  Index station = kNone;  ///< if its node is one
  Index next = kNone;     ///< if a job can go only there
  Index group = 0;        ///< the first of the places whose jobs get the same share of a server
  Index job_class = 0;
  Index region = kNone;
  NodeKind kind = NodeKind::exit;
  /// A station that jobs enter and leave with no limit, and with no policy watching for idleness.
  bool is_plain = false;
  bool is_closed = false;
  bool is_delay = false;
  bool is_home = false;    ///< the cycles of some class end at its station
  bool is_shared = false;  ///< its jobs may get less than a whole server
  Index policy = kNone;
  Choice choice;  ///< of the next place, unless it has a policy or is a fork
  /// The places that follow, with their probabilities or counts. For a policy, equal shares.
  std::vector<Choice::Outcome> branches;

  const Node* node = nullptr;
  const Distribution* service = nullptr;
  const Distribution* patience = nullptr;
  const std::vector<double>* balking = nullptr;
  double rank = 0;
  double weight = 1;
  double mean_service = 0;  ///< at the average speed of the station's servers
};

struct StationPlan {
  const Node* node = nullptr;
  Discipline discipline;
  Index servers = 0;       ///< `kNone` at a delay station
  Index capacity = kNone;  ///< `kNone` also if the population cannot reach it
  Index first_place = 0;
  Index place_count = 0;
  std::vector<Index> watchers;  ///< the policies that keep a list of idle stations

  [[nodiscard]] Index end_place() const { return first_place + place_count; }
  [[nodiscard]] bool has_load_speeds() const { return node->load_speeds != std::vector{1.0}; }
  [[nodiscard]] bool has_unequal_speeds() const { return node->speeds.size() > 1; }
};

struct SourcePlan {
  Index place;
  const Arrivals* arrivals;
  Choice batch;
  double rate;  ///< of jobs, in the long run
};

struct ClassPlan {
  const JobClass* description;
  Index home = kNone;     ///< the station where the cycles of a closed class start
  Index restart = kNone;  ///< its place there, if it has one
  Index exit = 0;
  std::vector<Index> entries;  ///< the places where its jobs arrive or are at time 0
};

/// A network with its names resolved, checked as a whole. It keeps a copy of the network.
struct Plan {
  explicit Plan(Network description);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() = default;

  [[nodiscard]] Index class_named(const std::string& name) const;
  /// Refuses a station where the class has no service.
  [[nodiscard]] Index station_place(const std::string& station, Index job_class) const;
  /// Such as `class "web" at "cpu"`.
  [[nodiscard]] std::string describe(Index place) const;
  /// Gates are the stations and then the regions.
  [[nodiscard]] const std::string& gate_name(Index gate) const {
    return gate < stations.size() ? stations[gate].node->name
                                  : network.regions()[gate - stations.size()].name;
  }
  [[nodiscard]] RandomStream stream(Seed seed, Index place, std::string_view purpose) const;
  [[nodiscard]] std::span<const Place> places_of(const StationPlan& station) const {
    return std::span(places).subspan(station.first_place, station.place_count);
  }
  /// The most jobs of the place's class that its region takes, and what further ones do.
  [[nodiscard]] std::optional<std::pair<std::int64_t, Overflow>> region_limit(
      const Place& place) const;
  /// Whether a job that comes to the place may be turned away, or give up there.
  [[nodiscard]] bool can_lose(const Place& place) const;
  template <class Test>
  [[nodiscard]] std::vector<Index> places_where(Test test) const {
    std::vector<Index> found;
    for (Index place = 0; place < places.size(); ++place) {
      if (test(places[place])) {
        found.push_back(place);
      }
    }
    return found;
  }
  /// Marks the places that can follow `from`, and those themselves.
  [[nodiscard]] std::vector<bool> reached_from(std::vector<Index> from) const;
  /// Marks the places that can lead to `to`, and those themselves.
  [[nodiscard]] std::vector<bool> leading_to(std::vector<Index> to) const;
  [[nodiscard]] std::vector<const Schedule*> schedules() const;
  /// Refuses a network that no job ever enters.
  void require_jobs() const;

  Network network;
  /// Those of each station come first and together, in the order of the classes.
  std::vector<Place> places;
  std::vector<StationPlan> stations;
  std::vector<ClassPlan> classes;
  std::vector<SourcePlan> sources;
  std::vector<std::pair<const Policy*, Index>> policies;  ///< each with its place
  std::vector<std::pair<Index, std::int64_t>> initial;    ///< jobs by place
  std::vector<bool> is_reached;                           ///< by place, from any entry

 private:
  void add_stations();
  Index add_place(Index node, Index job_class);
  Index resolve(const Target& target, Index from_class);
  void add_route(Index place, const Route& route);
  void add_entries(Index job_class);
  void link_places();
  void mark_plain_places();

  std::map<std::pair<Index, Index>, Index> by_node_and_class_;
  std::map<std::string, Index> class_indexes_;
  std::vector<std::vector<Index>> successors_;
  std::vector<std::vector<Index>> predecessors_;
};

/// Refuses routes that trap a job, or that let one of a closed class out.
void check_routes(const Plan& plan);

}  // namespace tickwise::queueing
