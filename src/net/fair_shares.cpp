#include "net/fair_shares.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace tickwise::net {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// A smaller relative change is rounding. It stays in `spare`, and so is not lost.
constexpr double kNoise = 0x1p-42;
/// A guest must be this much faster to be taken over, or rounding could pass it back and forth.
constexpr double kClearlyFaster = 1 + 0x1p-36;
/// How many new levels, and how many crossed resources, make it worth looking for sleepers.
constexpr unsigned kSleepEvery = 16;

}  // namespace

FairShares::FairShares(std::span<const double> capacities)
    : hot_(capacities.size()),
      resources_(capacities.size()),
      link_count_(capacities.size()),
      upset_positions_(capacities.size(), kNone),
      sleeper_positions_(capacities.size(), kNone) {
  crossings_.resize(link_count_);
  for (std::uint32_t link = 0; link < link_count_; ++link) {
    hot_[link].spare = resources_[link].capacity = capacities[link];
    rest(link);
  }
}

/// A cap is a resource that only its flow crosses.
std::uint32_t FairShares::resource_for_cap(double cap) {
  if (free_caps_.empty()) {
    free_caps_.push_back(static_cast<std::uint32_t>(resources_.size()));
    hot_.emplace_back();
    resources_.emplace_back();
    upset_positions_.push_back(kNone);
    sleeper_positions_.push_back(kNone);
    crossings_.resize(resources_.size());
  }
  const std::uint32_t resource = free_caps_.back();
  free_caps_.pop_back();
  hot_[resource].spare = resources_[resource].capacity = cap;
  rest(resource);
  return resource;
}

void FairShares::add(std::uint32_t flow, const Route& route, double cap, double bytes) {
  if (flow >= flows_.size()) {
    flows_.resize(flow + 1);
  }
  Flow& added = flows_[flow];
  added.route = route;
  added.bytes = bytes;
  if (cap < kInfinity) {
    added.route.push_back(resource_for_cap(cap));
  }
  cohorts_.make_room(resources_.size(), flows_.size());
  for (const std::uint32_t resource : added.route) {
    wake(resource);
    ++resources_[resource].crossings;
    ++resources_[resource].newcomers;
  }
  newcomers_.push_back(flow);
}

/// Any holder would do, but a good guess saves moving the flow.
void FairShares::admit_newcomers() {
  for (const std::uint32_t flow : newcomers_) {
    std::uint32_t holder = 0;
    double lowest = kInfinity;
    for (const std::uint32_t number : flows_[flow].route) {
      Resource& resource = resources_[number];
      const double free = (resource.held * hot_[number].level) + hot_[number].spare;
      const double level = std::max(resource.capacity / resource.crossings,
                                    free / (resource.held + resource.newcomers--));
      holder = level < lowest ? number : holder;
      lowest = std::min(lowest, level);
    }
    if (resources_[holder].held == 0) {
      hot_[holder].level = lowest;
    }
    attach(flow, holder, flows_[flow].bytes);
  }
  newcomers_.clear();
}

void FairShares::remove(std::uint32_t flow) {
  if (flows_[flow].holder == kNone) {
    admit_newcomers();
  }
  const std::uint32_t holder = flows_[flow].holder;
  const Route& route = flows_[flow].route;
  detach(flow);
  for (const std::uint32_t number : route) {
    if (--resources_[number].crossings == 0) {  // a fresh start, which also ends any drift
      upset_.erase(number, upset_positions_);
      hot_[number] = {.spare = resources_[number].capacity};
      rest(number);
    } else if (number == holder || hot_[number].spare < hot_[number].upset_below) {
      upset(number);
    }
  }
  if (route.back() >= link_count_) {
    free_caps_.push_back(route.back());
  }
  cohorts_.set_rate(holder, cohorts_.rate(holder), now_);
}

void FairShares::extend(std::uint32_t flow, double bytes) {
  const std::uint32_t holder = flows_[flow].holder;
  cohorts_.extend(flow, holder, bytes);
  cohorts_.set_rate(holder, cohorts_.rate(holder), now_);
}

void FairShares::set_capacity(std::uint32_t resource, double capacity) {
  wake(resource);
  Hot& hot = hot_[resource];
  resources_[resource].capacity = capacity;
  hot.spare = capacity - (hot.level * resources_[resource].held);
  for (const Crossings::Entry& guests : crossings_.holders_at(resource)) {
    hot.spare -= hot_[guests.other].level * guests.count;
  }
  upset(resource);
}

double FairShares::remaining(std::uint32_t flow, Ticks now) const {
  const Flow& it = flows_[flow];
  return it.holder == kNone ? it.bytes : cohorts_.remaining(flow, it.holder, now);
}

void FairShares::attach(std::uint32_t flow, std::uint32_t holder, double bytes) {
  const double level = hot_[holder].level;
  flows_[flow].holder = holder;
  for (const std::uint32_t number : flows_[flow].route) {
    Hot& hot = hot_[number];
    hot.spare -= level;
    if (number == holder) {
      ++resources_[number].held;
      continue;
    }
    crossings_.add(holder, number);
    hot.fastest_guest = std::max(hot.fastest_guest, level);
    if (hot.spare < hot.upset_below) {
      upset(number);
    }
  }
  upset(holder);
  cohorts_.join(flow, holder, bytes, now_);
  note_change(holder);
}

/// It leaves the upsetting to the caller.
void FairShares::detach(std::uint32_t flow) {
  const std::uint32_t holder = std::exchange(flows_[flow].holder, kNone);
  for (const std::uint32_t number : flows_[flow].route) {
    wake(number);
    hot_[number].spare += hot_[holder].level;
    if (number == holder) {
      --resources_[number].held;
    } else {
      crossings_.remove(holder, number);
    }
  }
  cohorts_.leave(flow, holder);
}

void FairShares::rest(std::uint32_t resource) {
  const Resource& it = resources_[resource];
  hot_[resource].upset_below = it.held > 0 ? kInfinity : -kNoise * it.capacity;
}

/// Queues a resource for repair, unless it is in order.
void FairShares::upset(std::uint32_t resource) {
  Hot& hot = hot_[resource];
  const Resource& it = resources_[resource];
  const bool is_in_order = it.held == 0 ? hot.spare >= -kNoise * it.capacity
                                        : std::abs(hot.spare) <= kNoise * hot.level * it.held &&
                                              hot.fastest_guest <= hot.level * kClearlyFaster;
  if (is_in_order) {
    upset_.erase(resource, upset_positions_);
    rest(resource);
    return;
  }
  double lowest = it.capacity / it.crossings;
  if (it.held > 0) {
    lowest = std::min(hot.level, std::max(lowest, hot.level + (hot.spare / it.held)));
  }
  hot.upset_below = it.held > 0 ? std::min(hot.spare, 0.0) : -kInfinity;
  upset_.set(resource, lowest, upset_positions_);
}

void FairShares::note_change(std::uint32_t resource) {
  if (!std::exchange(resources_[resource].has_changed, true)) {
    changed_.push_back(resource);
  }
}

void FairShares::settle() {
  admit_newcomers();
  while (!upset_.empty()) {
    const std::uint32_t resource = upset_.top().number;
    upset_.erase(resource, upset_positions_);
    repair(resource);
  }
  for (const std::uint32_t resource : changed_) {
    resources_[resource].has_changed = false;
    cohorts_.set_rate(resource, hot_[resource].level, now_);
  }
  changed_.clear();
}

void FairShares::repair(std::uint32_t resource) {
  Hot& hot = hot_[resource];
  const std::uint32_t held = resources_[resource].held;
  double level = held == 0 ? 0 : hot.level + (hot.spare / held);
  too_fast_.clear();
  if (hot.fastest_guest > level * kClearlyFaster || level <= 0) {
    level = level_with_guests(resource);
    // Going strictly by level settles each resource for good, and so makes sure that this ends.
    const double first_difference = held == 0 ? level : std::min(level, hot.level);
    if (!too_fast_.empty() && !upset_.empty() && upset_.top().key < first_difference) {
      hot.upset_below = hot.spare;
      upset_.set(resource, first_difference, upset_positions_);
      return;
    }
  }
  rest(resource);
  if (held == 0) {
    hot.level = level;
  } else if (std::abs(level - hot.level) > kNoise * level) {
    set_level(resource, level);
  }
  for (const Guests& guests : too_fast_) {
    take_over(resource, guests);
  }
  if (!too_fast_.empty()) {
    upset_.erase(resource, upset_positions_);
    rest(resource);
  }
}

/// The level that fills the resource if no guest is faster. It lists those that now are.
double FairShares::level_with_guests(std::uint32_t resource) {
  Hot& hot = hot_[resource];
  const Resource& it = resources_[resource];
  const double at_least =
      std::max(it.capacity / it.crossings, it.held == 0 ? 0 : hot.level + (hot.spare / it.held));
  double free = it.capacity;
  hot.fastest_guest = 0;
  for (const Crossings::Entry& guests : crossings_.holders_at(resource)) {
    const double level = hot_[guests.other].level;
    free -= level * guests.count;
    hot.fastest_guest = std::max(hot.fastest_guest, level);
    if (level > at_least) {
      too_fast_.push_back({level, guests.other, guests.count});
    }
  }
  hot.spare = free - (hot.level * it.held);

  // The fastest guests join the resource's own flows, until the rest are slow enough.
  std::ranges::make_heap(too_fast_, {}, &Guests::level);
  auto rest_end = too_fast_.end();
  double sharers = it.held;
  while (rest_end != too_fast_.begin()) {
    const Guests& fastest = too_fast_.front();
    const double with_them = free + (fastest.level * fastest.count);
    if (fastest.level <= with_them / (sharers + fastest.count) * kClearlyFaster) {
      break;
    }
    free = with_them;
    sharers += fastest.count;
    std::ranges::pop_heap(too_fast_.begin(), rest_end--, {}, &Guests::level);
  }
  too_fast_.erase(too_fast_.begin(), rest_end);
  return sharers == 0 ? 0 : std::max(free / sharers, it.capacity / it.crossings);
}

void FairShares::put_to_sleep(std::uint32_t holder) {
  // From the end, since removing an entry moves the last one into its place.
  for (std::size_t position = crossings_.crossed_by(holder).size(); position-- > 0;) {
    const auto [number, count, mirror] = crossings_.crossed_by(holder)[position];
    Resource& resource = resources_[number];
    if (resource.crossings == count && upset_positions_[number] == kNone) {
      crossings_.remove(holder, number, count);
      resource.sleeps_under = holder;
      resources_[holder].sleepers.set(number, resource.capacity / count, sleeper_positions_);
    }
  }
}

void FairShares::wake(std::uint32_t resource) {
  Resource& it = resources_[resource];
  if (it.sleeps_under != kNone) [[unlikely]] {
    const std::uint32_t holder = std::exchange(it.sleeps_under, kNone);
    resources_[holder].sleepers.erase(resource, sleeper_positions_);
    crossings_.add(holder, resource, it.crossings);
    hot_[resource].spare = it.capacity - (hot_[holder].level * it.crossings);
    hot_[resource].fastest_guest = hot_[holder].level;
  }
}

void FairShares::set_level(std::uint32_t resource, double level) {
  Resource& it = resources_[resource];
  if (++it.new_levels % kSleepEvery == 0 && crossings_.crossed_by(resource).size() > kSleepEvery) {
    put_to_sleep(resource);
  }
  while (!it.sleepers.empty() && it.sleepers.top().key < level) {
    wake(it.sleepers.top().number);
  }
  const double rise = level - std::exchange(hot_[resource].level, level);
  hot_[resource].spare -= rise * resources_[resource].held;
  note_change(resource);
  const std::span<const Crossings::Entry> crossed = crossings_.crossed_by(resource);
  if (touched_.size() < crossed.size()) {
    touched_.resize(crossed.size());
  }
  // Which resources this upsets is a coin toss, so they are listed without a branch.
  std::size_t count = 0;
  for (const Crossings::Entry& entry : crossed) {
    Hot& hot = hot_[entry.other];
    hot.spare -= rise * entry.count;
    hot.fastest_guest = std::max(hot.fastest_guest, level);
    touched_[count] = entry.other;
    count += hot.spare < hot.upset_below ? 1U : 0U;
  }
  for (const std::uint32_t other : std::span(touched_).first(count)) {
    upset(other);
  }
}

void FairShares::take_over(std::uint32_t resource, const Guests& guests) {
  moving_.clear();
  std::ptrdiff_t missing = guests.count;
  for (const auto* member = cohorts_.members(guests.holder).data(); missing > 0; ++member) {
    if (const auto found = std::ranges::count(flows_[member->number].route, resource); found > 0) {
      moving_.push_back(member->number);
      missing -= found;
    }
  }
  for (const std::uint32_t flow : moving_) {
    const double bytes = cohorts_.remaining(flow, guests.holder, now_);
    detach(flow);
    attach(flow, resource, bytes);
  }
  upset(guests.holder);
  note_change(guests.holder);
}

}  // namespace tickwise::net
