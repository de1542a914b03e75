#include "net/zones.hpp"

#include "core/require.hpp"

namespace tickwise::net {
namespace {

constexpr std::int64_t kMaxChainedMembers = 2'000;

}  // namespace

Zones::Point Zones::add(Point zone) {
  points_.push_back({zone, rules_[zone].members++, depth(zone) + 1});
  return static_cast<Point>(points_.size() - 1);
}

bool Zones::add_leg(Point from, Point to, Leg leg) {
  const std::pair ends(points_[from].position, points_[to].position);
  return rules_[zone_of(from)].legs.emplace(ends, std::move(leg)).second;
}

bool Zones::is_within(Point point, Point zone) const {
  while (depth(point) > depth(zone)) {
    point = zone_of(point);
  }
  return point == zone;
}

/// Floyd and Warshall's algorithm. Among equals the chain that is found first stays, as in SimGrid.
void Zones::chain_legs(Point zone) {
  Rule& rule = rules_[zone];
  require_between(rule.members, 0, kMaxChainedMembers, "the number of members of a Floyd zone");
  constexpr std::uint32_t kFar = kNone / 2;
  const std::size_t size = rule.members;
  std::vector<std::uint32_t> length(size * size, kFar);
  rule.before.assign(size * size, kNone);
  for (const auto& [ends, leg] : rule.legs) {
    length[(ends.first * size) + ends.second] = static_cast<std::uint32_t>(leg.links.size());
    rule.before[(ends.first * size) + ends.second] = ends.first;
  }
  for (std::size_t via = 0; via < size; ++via) {
    for (std::size_t from = 0; from < size; ++from) {
      const std::uint32_t so_far = length[(from * size) + via];
      for (std::size_t to = 0; so_far < kFar && to < size; ++to) {
        if (so_far + length[(via * size) + to] < length[(from * size) + to]) {
          length[(from * size) + to] = so_far + length[(via * size) + to];
          rule.before[(from * size) + to] = rule.before[(via * size) + to];
        }
      }
    }
  }
}

std::vector<const Zones::Leg*> Zones::Rule::legs_between(std::uint32_t from,
                                                         std::uint32_t to) const {
  std::vector<const Leg*> found;
  do {
    const std::uint32_t previous =
        before.empty() ? from : before[(std::size_t{from} * members) + to];
    const auto leg = legs.find({previous, to});
    if (leg == legs.end()) {
      return {};
    }
    found.push_back(&leg->second);
    to = previous;
  } while (to != from);
  return found;
}

// NOLINTNEXTLINE(misc-no-recursion): each call is within a zone further in
bool Zones::route(Point from, Point to, std::vector<LinkId>& links) const {
  Point first = from;
  Point last = to;
  while (zone_of(first) != zone_of(last)) {
    Point& deeper = depth(first) > depth(last) ? first : last;
    deeper = zone_of(deeper);
  }
  const Rule& rule = rules_.at(zone_of(first));
  if (rule.cluster) {
    rule.cluster(points_[first].position, points_[last].position, links);
    return true;
  }
  auto legs = rule.legs_between(points_[first].position, points_[last].position);
  if (legs.empty()) {
    return false;
  }
  for (; !legs.empty(); legs.pop_back()) {
    const Leg& leg = *legs.back();
    if (from != leg.exit && !route(from, leg.exit, links)) {
      return false;
    }
    links.insert(links.end(), leg.links.begin(), leg.links.end());
    from = leg.entry;
  }
  return from == to || route(from, to, links);
}

}  // namespace tickwise::net
