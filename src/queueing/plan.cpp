#include "queueing/plan.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/formatted.hpp"
#include "queueing/checks.hpp"

namespace tickwise::queueing {
namespace {

constexpr std::int64_t kMaxPlaces = 200'000;

template <class Map>
auto find_in(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

double rank_of(Discipline::Rank rank, const JobClass& job_class, const Distribution& service) {
  switch (rank) {
    case Discipline::Rank::priority:
      return job_class.priority;
    case Discipline::Rank::short_mean:
      return service.mean();
    case Discipline::Rank::long_mean:
      return -service.mean();
    default:
      return 0;
  }
}

std::vector<bool> search(const std::vector<std::vector<Index>>& neighbours,
                         std::vector<Index> pending) {
  std::vector<bool> marked(neighbours.size());
  while (!pending.empty()) {
    const Index place = pending.back();
    pending.pop_back();
    if (!marked[place]) {
      marked[place] = true;
      pending.insert(pending.end(), neighbours[place].begin(), neighbours[place].end());
    }
  }
  return marked;
}

}  // namespace

Plan::Plan(Network description) : network(std::move(description)) {
  if (network.classes().empty()) {
    refuse("the network has no class of jobs; add an open or a closed one");
  }
  for (const JobClass& job_class : network.classes()) {
    class_indexes_.emplace(job_class.name, classes.size());
    classes.push_back({&job_class, kNone, kNone, 0, {}});
  }
  for (const Region& region : network.regions()) {
    about("region", region.name, [&] {
      const auto require = [&](const auto& entry) { std::ignore = class_named(entry.first); };
      std::ranges::for_each(region.class_capacities, require);
      std::ranges::for_each(region.class_when_full, require);
    });
  }
  add_stations();
  for (Index job_class = 0; job_class < classes.size(); ++job_class) {
    classes[job_class].exit = add_place(kNone, job_class);
    about("class", classes[job_class].description->name, [&] { add_entries(job_class); });
  }
  for (Index place = 0; place < places.size(); ++place) {  // routes add places
    if (places[place].kind != NodeKind::exit) {
      const JobClass& job_class = *classes[places[place].job_class].description;
      const std::string& node = places[place].node->name;
      const Route* const route = find_in(job_class.routing, node);
      about("class", job_class.name, [&] {
        about("routing from", node, [&] {
          if (route == nullptr && places[place].kind == NodeKind::router) {
            refuse("the class is sent to this router, so it needs a row");
          }
          add_route(place, route == nullptr ? Route() : *route);
        });
      });
    }
  }
  link_places();
  std::vector<Index> entries;
  for (const ClassPlan& job_class : classes) {
    entries.insert(entries.end(), job_class.entries.begin(), job_class.entries.end());
  }
  is_reached = reached_from(std::move(entries));
  mark_plain_places();
  check_routes(*this);
}

void Plan::add_stations() {
  std::vector<std::vector<Index>> served(network.nodes().size());
  for (Index job_class = 0; job_class < classes.size(); ++job_class) {
    for (const auto& entry : classes[job_class].description->service) {
      served[network.index_of(entry.first)].push_back(job_class);
    }
  }
  for (Index index = 0; index < served.size(); ++index) {
    const Node& node = network.nodes()[index];
    if (node.kind != NodeKind::station) {
      continue;
    }
    const Discipline& discipline = discipline_named(node.discipline);
    const bool is_delay = discipline.sharing == Discipline::Sharing::delay;
    const double speed =
        std::reduce(node.speeds.begin(), node.speeds.end()) / count_of(node.speeds);
    const Index first = count_of(places);
    for (const Index job_class : served[index]) {
      const JobClass& description = *classes[job_class].description;
      Place& place = places[add_place(index, job_class)];
      place.station = count_of(stations);
      place.is_delay = is_delay;
      place.is_shared = discipline.sharing > Discipline::Sharing::delay;
      place.group = discipline.is_weighted() ? count_of(places) - 1 : first;
      place.service = &description.service.at(node.name);
      place.patience = find_in(description.patience, node.name);
      place.balking = find_in(description.balking, node.name);
      place.rank = rank_of(discipline.rank, description, *place.service);
      const double* const weight = find_in(description.weights, node.name);
      place.weight = weight == nullptr ? 1 : *weight;
      place.mean_service = place.service->mean() / speed;
    }
    stations.push_back({&node,
                        discipline,
                        is_delay ? kNone : static_cast<Index>(node.servers),
                        static_cast<Index>(node.capacity.value_or(kNone)),
                        first,
                        count_of(served[index]),
                        {}});
  }
}

Index Plan::add_place(Index node, Index job_class) {
  const auto [entry, is_new] = by_node_and_class_.try_emplace({node, job_class}, places.size());
  if (is_new) {
    require_between(std::ssize(places), 0, kMaxPlaces, "the pairs of a node and a class");
    Place& place = places.emplace_back();
    place.job_class = job_class;
    place.is_closed = classes[job_class].description->is_closed();
    if (node != kNone) {
      place.node = &network.nodes()[node];
      place.kind = place.node->kind;
      place.region = place.node->region.value_or(kNone);
    }
  }
  return entry->second;
}

Index Plan::class_named(const std::string& name) const {
  const Index* const found = find_in(class_indexes_, name);
  if (found == nullptr) {
    refuse("there is no class \"{}\"", name);
  }
  return *found;
}

Index Plan::station_place(const std::string& station, Index job_class) const {
  const auto found = by_node_and_class_.find({network.index_of(station), job_class});
  if (found == by_node_and_class_.end() || places[found->second].station == kNone) {
    refuse(R"(class "{}" has no service at "{}")", classes[job_class].description->name, station);
  }
  return found->second;
}

Index Plan::resolve(const Target& target, Index from_class) {
  const Index job_class = target.job_class.empty() ? from_class : class_named(target.job_class);
  if (classes[job_class].description->is_closed() != classes[from_class].description->is_closed()) {
    refuse("a job cannot switch between an open and a closed class, as to \"{}\"",
           target.job_class);
  }
  const Index node = target.node.empty() ? kNone : network.index_of(target.node);
  return node != kNone && network.nodes()[node].kind == NodeKind::station
             ? station_place(target.node, job_class)
             : add_place(node, job_class);
}

void Plan::add_route(Index place, const Route& route) {
  const Index job_class = places[place].job_class;
  std::vector<Choice::Outcome> branches;
  if (const auto* const policy = std::get_if<Policy>(&route)) {
    for (const Target& target : policy->targets) {
      branches.push_back({resolve(target, job_class), 1.0 / count_of(policy->targets)});
      if (policy->rule == Policy::Rule::idle_queue) {
        stations[places[branches.back().value].station].watchers.push_back(count_of(policies));
      }
    }
    places[place].policy = count_of(policies);
    places[place].branches = std::move(branches);
    const JobClass& owner = *classes[job_class].description;
    policies.emplace_back(&std::get<Policy>(owner.routing.at(places[place].node->name)), place);
    return;
  }
  double total = 0;
  for (const auto& [to, weight] : std::get<std::vector<Branch>>(route)) {
    if (weight > 0) {
      branches.push_back({resolve(to, job_class), weight});
      total += weight;
    }
  }
  if (places[place].kind == NodeKind::fork) {
    if (branches.empty()) {
      refuse("the fork has no branch");
    }
    places[place].branches = std::move(branches);
    return;
  }
  // What little an open class leaves over may be its only way out.
  if (total < 1 - (places[place].is_closed ? kRounding : 1e-12)) {
    branches.push_back({resolve({}, job_class), 1 - total});
  }
  std::ranges::stable_sort(branches, {}, &Choice::Outcome::value);  // however the row was written
  Place& from = places[place];
  from.choice = Choice(std::move(branches));
  from.branches.assign(from.choice.outcomes().begin(), from.choice.outcomes().end());
  from.next = from.branches.size() == 1 ? from.branches.front().value : kNone;
}

void Plan::add_entries(Index job_class) {
  ClassPlan& plan = classes[job_class];
  const JobClass& description = *plan.description;
  for (const auto& [node, arrivals] : description.arrivals) {
    std::vector<Choice::Outcome> sizes;
    double mean_size = 0;
    for (const auto& [size, probability] : arrivals.batch) {
      sizes.push_back({static_cast<Index>(size), probability});
      mean_size += static_cast<double>(size) * probability;
    }
    plan.entries.push_back(resolve({node}, job_class));
    sources.push_back(
        {plan.entries.back(), &arrivals, Choice(std::move(sizes)),
         mean_size * (arrivals.pace ? arrivals.pace->long_run_mean() : 1 / arrivals.gaps.mean())});
  }
  for (const auto& entry : description.routing) {  // a visit may start at any of these
    if (const Index node = network.index_of(entry.first);
        network.nodes()[node].kind != NodeKind::station) {
      add_place(node, job_class);
    }
  }
  std::map<std::string, std::int64_t> present = description.initial;
  if (description.is_closed()) {
    const Node* const start = &network.nodes()[network.index_of(description.start)];
    plan.home = static_cast<Index>(std::ranges::find(stations, start, &StationPlan::node) -
                                   stations.begin());
    if (description.service.contains(description.start)) {
      plan.restart = station_place(description.start, job_class);
    }
    present[description.start] += description.population;
    for (const auto& entry : description.initial) {
      present[description.start] -= entry.second;
    }
  }
  for (const auto& [station, jobs] : present) {
    if (jobs > 0) {
      plan.entries.push_back(station_place(station, job_class));
      initial.emplace_back(plan.entries.back(), jobs);
    }
  }
}

void Plan::link_places() {
  successors_.resize(places.size());
  predecessors_.resize(places.size());
  const auto link = [&](Index from, Index to) {
    successors_[from].push_back(to);
    predecessors_[to].push_back(from);
  };
  for (Index index = 0; index < places.size(); ++index) {
    const Place& place = places[index];
    for (const Choice::Outcome& branch : place.branches) {
      link(index, branch.value);
    }
    if (const Index restart = classes[place.job_class].restart;
        restart != kNone && can_lose(place)) {
      link(index, restart);
    }
  }
}

void Plan::mark_plain_places() {
  std::int64_t population = 0;
  for (const auto& entry : initial) {
    population += entry.second;
  }
  require_between(population, 0, kMaxJobs, "the jobs at time 0");
  std::set<Index> homes;
  for (const ClassPlan& job_class : classes) {
    homes.insert(job_class.home);
  }
  const bool has_fork = std::ranges::count(places, NodeKind::fork, &Place::kind) > 0;
  for (StationPlan& station : stations) {
    if (!has_fork && std::cmp_greater_equal(station.capacity, population) &&
        std::ranges::all_of(places_of(station), &Place::is_closed)) {
      station.capacity = kNone;
    }
    for (Index index = station.first_place; index < station.end_place(); ++index) {
      Place& place = places[index];
      place.is_home = homes.contains(place.station);
      place.is_plain = station.capacity == kNone && station.watchers.empty() &&
                       place.region == kNone && place.balking == nullptr;
    }
  }
}

std::string Plan::describe(Index place) const {
  return formatted(R"(class "{}" at "{}")", classes[places[place].job_class].description->name,
                   places[place].node->name);
}

RandomStream Plan::stream(Seed seed, Index place, std::string_view purpose) const {
  const std::string& job_class = classes[places[place].job_class].description->name;
  std::string name(purpose);
  name.append(job_class).append(places[place].node == nullptr ? "" : places[place].node->name);
  return {seed, name, job_class.size()};
}

std::optional<std::pair<std::int64_t, Overflow>> Plan::region_limit(const Place& place) const {
  if (place.region == kNone) {
    return std::nullopt;
  }
  const Region& region = network.regions()[place.region];
  const std::string& name = classes[place.job_class].description->name;
  const std::int64_t* const own = find_in(region.class_capacities, name);
  const Overflow* const rule = find_in(region.class_when_full, name);
  const std::int64_t limit =
      std::min(region.capacity.value_or(kNone), own == nullptr ? kNone : *own);
  if (std::cmp_equal(limit, kNone)) {
    return std::nullopt;
  }
  return std::pair(limit, rule == nullptr ? region.when_full : *rule);
}

bool Plan::can_lose(const Place& place) const {
  if (place.patience != nullptr || place.balking != nullptr) {
    return true;
  }
  if (place.is_closed) {
    return false;
  }
  if (const auto limit = region_limit(place); limit && limit->second == Overflow::drop) {
    return true;
  }
  return place.station != kNone && stations[place.station].capacity != kNone &&
         place.node->when_full != Overflow::wait;
}

std::vector<bool> Plan::reached_from(std::vector<Index> from) const {
  return search(successors_, std::move(from));
}

std::vector<bool> Plan::leading_to(std::vector<Index> to) const {
  return search(predecessors_, std::move(to));
}

std::vector<const Schedule*> Plan::schedules() const {
  std::vector<const Schedule*> found;
  const auto add = [&](const std::optional<Schedule>& it) {
    if (it) {
      found.push_back(&*it);
    }
  };
  std::ranges::for_each(stations, [&](const StationPlan& it) { add(it.node->shifts); });
  std::ranges::for_each(sources, [&](const SourcePlan& it) { add(it.arrivals->pace); });
  return found;
}

void Plan::require_jobs() const {
  if (sources.empty() && initial.empty()) {
    refuse("the network has no jobs; give a class arrivals or a population");
  }
}

}  // namespace tickwise::queueing
