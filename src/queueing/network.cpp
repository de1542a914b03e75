#include "tickwise/queueing/network.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "queueing/checks.hpp"

namespace tickwise::queueing {
namespace {

using Sharing = Discipline::Sharing;

constexpr std::int64_t kMaxServers = 1'000'000;
constexpr std::int64_t kMaxCapacity = 2'000'000'000;

void require_probability(double value, std::string_view what) {
  if (std::isnan(value) || value < 0 || value > 1 + kRounding) {
    refuse("{} must be from 0 to 1, got {}", what, value);
  }
}

void require_count(double value, std::int64_t most, std::string_view what) {
  if (value < 0 || value > static_cast<double>(most) || value != std::floor(value)) {
    refuse("{} must be a whole number from 0 to {}, got {}", what, most, value);
  }
}

void require_speeds(const std::vector<double>& speeds, std::string_view what) {
  require_samples(speeds, what);
  require_at_least(std::ranges::min(speeds), 1e-100, what);
}

void check(Station& station) {
  const Sharing sharing = discipline_named(station.discipline).sharing;
  if (station.shifts) {
    for (const double servers : station.shifts->values()) {
      require_count(servers, kMaxServers, "the servers on duty");
    }
    station.servers = static_cast<std::int64_t>(std::ranges::max(station.shifts->values()));
  }
  if (station.servers < 1) {
    refuse("servers must be at least 1, got {}", station.servers);
  }
  require_between(station.servers, 1, kMaxServers, "servers");
  if (sharing == Sharing::delay && (station.servers != 1 || station.shifts)) {
    refuse("a delay station has a server for every job, so leave out servers");
  }
  require_speeds(station.speeds, "speed");
  require_speeds(station.load_speeds, "load_speeds");
  if (station.speeds.size() > 1 && std::ssize(station.speeds) != station.servers) {
    refuse("there are {} speeds for {} servers", station.speeds.size(), station.servers);
  }
  std::ranges::sort(station.speeds, std::greater{});
  if (station.speeds.front() == station.speeds.back()) {
    station.speeds.resize(1);
  } else if (sharing != Sharing::none) {
    refuse("servers that are shared must have equal speeds");
  }
  require_between(station.capacity.value_or(1), 1, kMaxCapacity, "capacity");
}

void check(const Arrivals& arrivals) {
  if (!arrivals.gaps.ends() || arrivals.pace) {
    require_at_least(arrivals.gaps.mean(), 1e-100, "the mean gap");
  }
  double total = 0;
  for (const auto& [size, probability] : arrivals.batch) {
    require_between(size, 1, kMaxServers, "the size of a batch");
    require_probability(probability, "the probability of a batch");
    total += probability;
  }
  if (std::abs(total - 1) > kRounding) {
    refuse("the probabilities of the batch sizes must sum to 1, got {}", total);
  }
}

void check(const Policy& policy) {
  const auto count = std::ssize(policy.targets);
  require_between(count, 1, kMaxNodes, "the number of stations to choose from");
  const bool has_pools = policy.rule == Policy::Rule::two_pools;
  if (has_pools) {
    require_between(policy.fast_pool, 1, count - 1, "the size of the fast pool");
    require_between(policy.slow_sample, 1, count - policy.fast_pool,
                    "d_slow, the sample of the slow pool,");
    if (policy.slow_if_idle.has_value() != policy.fast_if_busy.has_value()) {
      refuse("give both slow_if_idle and fast_if_busy, or neither");
    }
    require_probability(policy.slow_if_idle.value_or(0), "slow_if_idle");
    require_probability(policy.fast_if_busy.value_or(0), "fast_if_busy");
  }
  require_between(policy.sample.value_or(1), 1, has_pools ? policy.fast_pool : count,
                  "d, the sample,");
  require_between(policy.memory.value_or(4), 4, kMaxCapacity, "memory");
  if (policy.memory && policy.merit != Policy::Merit::accomplishment) {
    refuse("memory applies only to accomplishment");
  }
}

void require_new_name(const std::string& name, bool is_taken) {
  if (name.empty() || is_taken) {
    refuse("its name is {}", is_taken ? "taken" : "empty");
  }
}

/// Checks each entry of one of a class's maps.
template <class Map, class Check>
void each(const Map& map, std::string_view what, Check check) {
  for (const auto& entry : map) {
    about(what, entry.first, [&] { check(entry.first, entry.second); });
  }
}

}  // namespace

std::uint32_t Network::index_of(const std::string& node) const {
  const auto found = indexes_.find(node);
  if (found == indexes_.end()) {
    refuse("there is no station \"{}\"; add it first", node);
  }
  return found->second;
}

void Network::add_node(Station description, NodeKind kind, std::optional<std::int64_t> quorum) {
  require_between(std::ssize(nodes_) + 1, 1, kMaxNodes, "the number of nodes");
  about(kind == NodeKind::station ? "station" : "node", description.name, [&] {
    require_new_name(description.name, indexes_.contains(description.name));
    require_between(quorum.value_or(1), 1, kMaxJobs, "quorum");
    check(description);
  });
  indexes_.emplace(description.name, nodes_.size());
  nodes_.push_back({std::move(description), kind, quorum});
}

void Network::add_station(Station station) { add_node(std::move(station), NodeKind::station); }
void Network::add_router(std::string name) { add_node({std::move(name)}, NodeKind::router); }
void Network::add_fork(std::string name) { add_node({std::move(name)}, NodeKind::fork); }

void Network::add_join(std::string name, std::optional<std::int64_t> quorum) {
  add_node({std::move(name)}, NodeKind::join, quorum);
}

void Network::add_region(Region region) {
  about("region", region.name, [&] {
    require_new_name(region.name, std::ranges::count(regions_, region.name, &Region::name) > 0);
    require_between(std::ssize(region.nodes), 1, kMaxNodes, "the number of stations");
    for (const std::string& name : region.nodes) {
      const Node& node = nodes_[index_of(name)];
      if (node.region) {
        refuse(R"("{}" is already in region "{}", and regions cannot overlap)", name,
               regions_[*node.region].name);
      }
      if (node.kind > NodeKind::router) {
        refuse("\"{}\" is a fork or a join, which a region cannot hold", name);
      }
    }
    require_between(region.capacity.value_or(1), 1, kMaxCapacity, "capacity");
    each(region.class_capacities, "class", [](const auto& /*name*/, std::int64_t capacity) {
      require_between(capacity, 1, kMaxCapacity, "capacity");
    });
    const auto blocks = [](const auto& it) { return it.second == Overflow::block; };
    if (region.when_full == Overflow::block ||
        std::ranges::any_of(region.class_when_full, blocks)) {
      refuse("when_full must be drop or wait");
    }
  });
  for (const std::string& name : region.nodes) {
    nodes_[index_of(name)].region = static_cast<std::uint32_t>(regions_.size());
  }
  regions_.push_back(std::move(region));
}

void Network::check_route(const std::string& from, const Route& route) const {
  const bool is_fork = nodes_[index_of(from)].kind == NodeKind::fork;
  const auto kind_of = [&](const Target& to) {
    return to.node.empty() ? NodeKind::exit : nodes_[index_of(to.node)].kind;
  };
  if (const auto* const policy = std::get_if<Policy>(&route)) {
    check(*policy);
    if (is_fork) {
      refuse("a fork needs a number of tasks for each branch, not a policy");
    }
    std::set<std::string_view> seen;
    for (const Target& to : policy->targets) {
      if ((kind_of(to) != NodeKind::station || !seen.insert(to.node).second) &&
          policy->rule != Policy::Rule::round_robin) {
        refuse("this policy chooses among distinct stations, and \"{}\" is not one", to.node);
      }
    }
    return;
  }
  double total = 0;
  for (const auto& [to, weight] : std::get<std::vector<Branch>>(route)) {
    kind_of(to);
    if (is_fork) {
      require_count(weight, kMaxServers, "the number of tasks");
    } else {
      require_probability(weight, "a probability");
    }
    total += weight;
  }
  if (is_fork) {
    require_count(total, kMaxServers, "the number of tasks");
  } else if (total > 1 + kRounding) {
    refuse("the probabilities sum to {:g}, which is above 1", total);
  }
}

void Network::check_visits(const JobClass& job_class) const {
  const auto discipline_at = [&](const std::string& name) {
    const Node& node = nodes_[index_of(name)];
    if (!job_class.service.contains(name)) {
      refuse("the class has no service there");
    }
    return discipline_named(node.discipline);
  };
  each(job_class.service, "service at", [&](const std::string& name, const Distribution& /*time*/) {
    if (nodes_[index_of(name)].kind != NodeKind::station) {
      refuse("it is not a station");
    }
  });
  each(job_class.weights, "weight at", [&](const std::string& name, double weight) {
    discipline_at(name);
    require_speeds({weight}, "a weight");
  });
  each(job_class.patience, "patience at", [&](const std::string& name, const Distribution&) {
    if (discipline_at(name).sharing != Sharing::none) {
      refuse("nobody waits in line at a {} station", discipline_at(name).name);
    }
  });
  each(job_class.balking, "balking at", [&](const std::string& name, const auto& probabilities) {
    discipline_at(name);
    require_samples(probabilities, "the probabilities");
    require_probability(std::ranges::max(probabilities), "a probability");
  });
  std::int64_t placed = 0;
  each(job_class.initial, "initial jobs at", [&](const std::string& name, std::int64_t jobs) {
    discipline_at(name);
    require_between(jobs, 0, job_class.is_closed() ? job_class.population - placed : kMaxJobs,
                    "their number");
    placed += jobs;
  });
  if (job_class.is_closed()) {
    about("start at", job_class.start, [&] {
      if (nodes_[index_of(job_class.start)].kind != NodeKind::station) {
        refuse("it is not a station");
      }
      if (job_class.population > placed) {
        discipline_at(job_class.start);
      }
    });
  }
}

void Network::add_class(JobClass job_class) {
  require_between(std::ssize(classes_) + 1, 1, kMaxClasses, "the number of classes");
  about("class", job_class.name, [&] {
    const std::string& name = job_class.name;
    require_new_name(name,
                     name == "all" || std::ranges::count(classes_, name, &JobClass::name) > 0);
    require_between(job_class.population, 0, kMaxJobs, "population");
    if (job_class.is_closed() ? !job_class.arrivals.empty() : job_class.population > 0) {
      refuse("it needs either arrivals, or a population and a start");
    }
    if (!std::isfinite(job_class.priority)) {
      refuse("priority must be finite, got {}", job_class.priority);
    }
    check_visits(job_class);
    each(job_class.arrivals, "arrivals at", [&](const std::string& node, const Arrivals& arrivals) {
      std::ignore = index_of(node);
      check(arrivals);
    });
    each(job_class.routing, "routing from",
         [&](const std::string& node, const Route& route) { check_route(node, route); });
  });
  classes_.push_back(std::move(job_class));
}

}  // namespace tickwise::queueing
