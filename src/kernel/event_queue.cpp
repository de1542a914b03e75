#include "tickwise/kernel/detail/event_queue.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "tickwise/core/prefetch.hpp"

namespace tickwise::detail {
namespace {

constexpr std::uint64_t kMinPeriod = 2048;  // events between reviews
/// A late event that belongs further into the run than this goes to the overflow heap.
constexpr std::ptrdiff_t kDeepestInsertion = 2048;
constexpr std::uint64_t kNone = std::numeric_limits<std::uint64_t>::max();

using Entry = BucketSorter::Entry;

bool pops_later(const Entry& a, const Entry& b) {
  return precedes(*b.event, *a.event) || (!precedes(*a.event, *b.event) && b.key < a.key);
}

std::size_t far_list(std::uint64_t tick, std::uint64_t limit) {
  return static_cast<std::size_t>(std::bit_width(tick ^ limit));
}

}  // namespace

EventQueue::EventQueue(EntityId last_sender)
    : sorter_(static_cast<unsigned>(std::bit_width(static_cast<std::uint32_t>(last_sender)))) {
  blank_ = staged_.data();
  rebuild(0, {});
}

void EventQueue::flush() { store({staged_.data(), std::exchange(blank_, staged_.data())}); }

/// Adds events that are at or beyond the horizon.
void EventQueue::store(std::span<const Event> events) {
  stored_ += events.size();
  // Copies, since the compiler must assume that writing an event changes any member.
  EventList* const ring = ring_.data();
  const std::uint64_t limit = limit_;
  const std::uint64_t mask = ring_mask_;
  const std::uint64_t width_bits = width_bits_;
  for (const Event& event : events) {
    const std::uint64_t tick = tick_of(event.time);
    EventList& bucket = ring[(tick >> width_bits) & mask];
    Event& place =
        tick < limit && bucket.has_room() ? bucket.append_in_room() : append_slowly(tick);
    place = event;
    prefetch(reinterpret_cast<const std::byte*>(&place) + 128);
  }
}

Event& EventQueue::append_slowly(std::uint64_t tick) {
  if (tick >= limit_) {
    ++activity_.far;
    return far_[far_list(tick, limit_)].append(pool_);
  }
  const std::uint64_t slot = (tick >> width_bits_) & ring_mask_;
  occupied_[slot / 64] |= std::uint64_t{1} << (slot % 64);
  return ring_[slot].append(pool_);
}

void EventQueue::insert_late(const Event& event) {
  ++activity_.late;
  Entry* const end = run_end_;
  Entry* const first = next_;
  if (end - first > kShortRun || first == run_floor_ || !overflow_.empty() ||
      activity_.late > events_until_review_) [[unlikely]] {
    insert_late_slowly(event);
    return;
  }
  // Earlier events move down a place. Masks select what goes where, for a branch would mispredict.
  auto carried = std::bit_cast<std::uintptr_t>(&event);
  for (Entry* entry = first; entry != end; ++entry) {
    const auto other = std::bit_cast<std::uintptr_t>(entry->event);
    const std::uintptr_t swap =
        (carried ^ other) & (0 - std::uintptr_t{precedes(event, *entry->event)});
    entry[-1].event = std::bit_cast<const Event*>(other ^ swap);
    carried ^= swap;
  }
  end[-1].event = std::bit_cast<const Event*>(carried);
  next_ = first - 1;
}

void EventQueue::insert_late_slowly(const Event& event) {
  Entry* const deepest = next_ + std::min(run_end_ - next_, kDeepestInsertion);
  if (overflow_.empty() && next_ != run_floor_ &&
      (deepest == run_end_ || precedes(event, *deepest->event))) {
    Entry* entry = next_--;
    for (; entry != deepest && !precedes(event, *entry->event); ++entry) {
      entry[-1] = *entry;
    }
    entry[-1].event = &event;
  } else {
    overflow_.push_back({due_.size(), &event});
    std::ranges::push_heap(overflow_, pops_later);
    fast_end_ = next_;
  }
  if (activity_.late > events_until_review_) {
    // Late events are freed with their bucket, so a bucket that keeps taking them is rebuilt.
    review(tick_of(peek()->time), due_.size() > size() + (2 * kMinPeriod));
  }
}

const Event* EventQueue::first_before(Ticks end) {
  while (next_ == run_end_ && overflow_.empty()) {
    if (stored_ + staged_count() == 0 || horizon_ >= tick_of(end)) {
      return nullptr;
    }
    load_next_bucket();
  }
  // At a tie the run goes first: nothing enters it while the heap has events, so it is older.
  const bool from_heap =
      !overflow_.empty() && (next_ == run_end_ || precedes(*overflow_[0].event, *next_->event));
  const Event* const first = from_heap ? overflow_[0].event : next_->event;
  return first->time < end ? first : nullptr;
}

const Event* EventQueue::pop_slowly(Ticks end) {
  const Event* const first = first_before(end);
  if (first == nullptr) {
    return nullptr;
  }
  if (!overflow_.empty() && first == overflow_[0].event) {
    std::ranges::pop_heap(overflow_, pops_later);
    overflow_.pop_back();
  } else {
    ++next_;
  }
  fast_end_ = overflow_.empty() ? run_end_ : next_;
  return first;
}

void EventQueue::load_next_bucket() {
  flush();
  due_.clear(pool_);
  if (activity_.loaded + activity_.late > events_until_review_) {
    review(horizon_, false);
  }
  std::uint64_t bucket = next_occupied_bucket();
  if (bucket == kNone) {
    bucket = earliest_far_tick() >> width_bits_;
  }
  if ((limit_ >> width_bits_) < bucket + (ring_.size() / 2)) {
    move_limit((bucket + ring_.size()) << width_bits_);
  }
  horizon_ = (bucket + 1) << width_bits_;

  const std::uint64_t slot = bucket & ring_mask_;
  occupied_[slot / 64] &= ~(std::uint64_t{1} << (slot % 64));
  due_ = std::exchange(ring_[slot], {});
  const std::span<Entry> run = sorter_.sort(due_);
  next_ = run.data();
  run_floor_ = next_ - (BucketSorter::kMargin - 1);
  fast_end_ = run_end_ = next_ + run.size();
  stored_ -= run.size();
  activity_.loaded += run.size();
  ++activity_.buckets;
}

std::uint64_t EventQueue::next_occupied_bucket() const {
  const std::uint64_t end = limit_ >> width_bits_;
  for (std::uint64_t bucket = horizon_ >> width_bits_; bucket < end; bucket = (bucket | 63U) + 1) {
    const std::uint64_t bits = occupied_[(bucket & ring_mask_) / 64] >> (bucket % 64);
    if (bits != 0) {
      return bucket + static_cast<std::uint64_t>(std::countr_zero(bits));
    }
  }
  return kNone;
}

std::uint64_t EventQueue::earliest_far_tick() const {
  std::uint64_t earliest = kNone;
  std::ranges::find_if_not(far_, &EventList::empty)->for_each_chunk([&](auto events) {
    for (const Event& event : events) {
      earliest = std::min(earliest, tick_of(event.time));
    }
  });
  return earliest;
}

/// Moves the end of the ring, and returns how many far events had to move with it.
std::size_t EventQueue::move_limit(std::uint64_t limit) {
  // Lists above the highest changed bit stay right. Equal times share a list, so keep their order.
  const std::size_t stale_count = far_list(limit, limit_) + 1;
  limit_ = limit;
  EventList stale;
  for (EventList& list : std::span(far_).first(stale_count)) {
    std::exchange(list, {}).drain(pool_, [&](const Event& event) { stale.append(pool_) = event; });
  }
  const std::size_t moved = stale.size();
  std::move(stale).drain(pool_,
                         [&](const Event& event) { append_slowly(tick_of(event.time)) = event; });
  return moved;
}

void EventQueue::review(std::uint64_t now, bool force_rebuild) {
  const Tuning tuning = tune(shape(), activity_, now, size(), sorter_.max_time_bits());
  const std::uint64_t moved =
      force_rebuild || tuning.shape != shape() ? rebuild(now, tuning.shape) : 0;
  activity_ = {.start = now};
  // Waiting for more events than were moved keeps the cost of rebuilding constant an event.
  events_until_review_ = std::max({kMinPeriod, tuning.events_until_review, 2 * moved});
}

/// Empties the run, the heap and the ring into one list, in which equal keys keep their order.
EventList EventQueue::take_near_events() {
  flush();
  EventList near;
  const auto keep = [&](const Event& event) { near.append(pool_) = event; };
  for (EventList& bucket : ring_) {
    stored_ -= bucket.size();
    std::exchange(bucket, {}).drain(pool_, keep);
  }
  std::ranges::sort(overflow_, {}, &Entry::key);
  for (const std::span<Entry> entries : {std::span(next_, run_end_), std::span(overflow_)}) {
    for (const Entry& entry : entries) {
      keep(*entry.event);
    }
  }
  overflow_.clear();
  due_.clear(pool_);
  const std::span<Entry> no_run = sorter_.sort(due_);
  next_ = fast_end_ = run_end_ = no_run.data();
  run_floor_ = next_ - (BucketSorter::kMargin - 1);
  return near;
}

/// No event may be earlier than `now`. Returns how many events moved.
std::size_t EventQueue::rebuild(std::uint64_t now, RingShape shape) {
  const auto [width_bits, buckets] = shape;
  EventList near = take_near_events();
  width_bits_ = width_bits;
  ring_.resize(buckets);
  ring_mask_ = buckets - 1;
  occupied_.assign(buckets / 64, 0);
  horizon_ = now >> width_bits << width_bits;
  const std::size_t moved = near.size() + move_limit(horizon_ + (buckets << width_bits));
  std::move(near).drain(pool_, [&](const Event& event) { store({&event, 1}); });
  return moved;
}

void EventQueue::erase_if(const std::function<bool(const Event&)>& unwanted) {
  const Event* const first = peek();
  if (first == nullptr) {
    return;
  }
  rebuild(tick_of(first->time), shape());
  std::ranges::fill(occupied_, 0);
  stored_ = 0;
  for (const std::span<EventList> lists : {std::span(ring_), std::span<EventList>(far_)}) {
    for (EventList& list : lists) {
      std::exchange(list, {}).drain(pool_, [&](const Event& event) {
        if (!unwanted(event)) {
          store({&event, 1});  // in the list that it came from
        }
      });
    }
  }
}

}  // namespace tickwise::detail
