#include "tickwise/kernel/detail/partition.hpp"

#include <algorithm>
#include <utility>

#include "core/require.hpp"
#include "tickwise/core/prefetch.hpp"

namespace tickwise::detail {
namespace {

/// Entities that fill more than this are unlikely to be in a core's own cache when needed.
constexpr std::size_t kPrefetchAboveBytes = std::size_t{64} << 10U;
/// Above this it also pays to call them ahead of time, for what they point to.
constexpr std::size_t kFollowAboveBytes = std::size_t{256} << 10U;
constexpr std::size_t kPurgeAboveCancelled = 1024;

}  // namespace

Partition::Partition(const Layout& layout, std::uint32_t number)
    : number_(number),
      layout_(layout),
      outboxes_(layout.partition_count),
      queue_(layout.last_sender()),
      spare_outboxes_(layout.partition_count) {
  for (const GroupLayout& group : layout.groups) {
    std::uint32_t members = 0;
    for (std::uint32_t index = 0; index < group.size; ++index) {
      members += layout.place(group, index).partition == number ? 1U : 0U;
    }
    for (const Handler& handler :
         stores_.emplace_back(group.make_store())->allocate(group, members)) {
      handlers_.insert(handlers_.end(), group.ports_per_message >> kPortPageBits, handler);
      const std::size_t bytes = std::size_t{members} * handler.cell_size;
      prefetches_ = prefetches_ || bytes > kPrefetchAboveBytes;
      follows_pointers_ =
          follows_pointers_ || (handler.prefetch != nullptr && bytes > kFollowAboveBytes);
    }
  }
}

void Partition::build(const GroupLayout& group, std::uint32_t index) {
  try {
    store(group).build_next(*this, group, group.id(index));
  } catch (...) {
    fail(group.id(index));
  }
}

bool Partition::ever_fires(Ticks delay) const {
  const Timebase& timebase = layout_.timebase;
  if (delay.count < 0) {
    refuse("a delay must not be negative, got {}", to_string(timebase.duration(delay)));
  }
  if (delay != Ticks::never() && delay >= Ticks::never() - now_) {
    timebase.overflow(timebase.duration(now_) + timebase.duration(delay));
  }
  return delay != Ticks::never();
}

Event* Partition::post_unusual(Ticks delay) {
  if (!ever_fires(delay)) {
    return nullptr;
  }
  has_immediate_ = true;  // the delay is zero, and so within this partition
  return &immediate_.push();
}

Port Partition::seal(std::uint32_t partition, Ticks delay, Port port, Parcel parcel) {
  if (!ever_fires(delay)) {
    return port;
  }
  if (partition == number_) {
    return envelopes_.seal(port, std::move(parcel));
  }
  outboxes_[partition].envelopes.push_back({.port = port, .parcel = std::move(parcel)});
  return kEnvelopeFlag;
}

Timer Partition::seal_timer(EntityId owner, Ticks delay, Port port) {
  if (!ever_fires(delay)) {
    return {};
  }
  const Port sealed = envelopes_.seal(port, {});
  return {.owner = owner, .envelope = sealed, .serial = envelopes_.last_serial()};
}

bool Partition::cancel(const Timer& timer) {
  if (!envelopes_.cancel(timer.envelope, timer.serial)) {
    return false;
  }
  // A cancelled event waits in the queue until it is due, or until such events are half of it.
  const std::size_t cancelled = std::min(++cancels_since_purge_, envelopes_.cancelled_count());
  if (cancelled > kPurgeAboveCancelled && cancelled > queue_.size() / 2) {
    cancels_since_purge_ = 0;
    queue_.erase_if([this](const Event& event) { return discard_if_cancelled(event); });
  }
  return true;
}

bool Partition::discard_if_cancelled(const Event& event) {
  const bool cancelled = envelopes_.is_cancelled(event);
  if (cancelled) {
    envelopes_.open(event.port);
  }
  return cancelled;
}

void Partition::call_host(std::function<void()> callback) {
  host_calls_.push_back(std::move(callback));
  stop_time_ = std::min(stop_time_, now_ + Ticks{1});
}

void Partition::pause() {
  if (!failure_) {  // or else the tick must be finished, for the failure to come out
    paused_ = true;
    stop_time_ = now_;
  }
}

bool Partition::take_pause() {
  if (!std::exchange(paused_, false) || failure_) {
    return false;
  }
  stop_time_ = host_calls_.empty() ? Ticks::never() : now_ + Ticks{1};
  return true;
}

void Partition::run_host_calls() {
  while (!host_calls_.empty()) {  // one at a time, so that none is lost if one throws
    const std::function<void()> callback = std::move(host_calls_.front());
    host_calls_.pop_front();
    callback();
  }
  stop_time_ = Ticks::never();
}

void Partition::fail(EntityId entity) {
  if (!failure_ || entity < failure_->entity) {
    failure_ = {now_, entity, std::current_exception()};
  }
  if (entity == kHost) {
    stop_time_ = {};  // the kernel cannot be trusted to finish the tick
  } else {
    stop_time_ = now_ + Ticks{1};
    failed_.insert(entity);
  }
}

EntityId Partition::entity_at(Port port) const {
  const Handler& handler = handlers_[port >> kPortPageBits];
  return store(*handler.group).id(port - handler.inbox);
}

/// The three lanes of a tick: urgent events, then delayed ones, then those of zero delay.
const Event* Partition::pop_immediate(Ticks end) {
  if (now_ >= end) {
    return nullptr;
  }
  const Event* event = nullptr;
  if (!urgent_.empty()) {
    event = &urgent_.pop();
  } else if (immediate_.empty()) {
    event = queue_.pop_before(end);
  } else if (event = queue_.pop_before(now_ + Ticks{1}); event == nullptr) {
    event = &immediate_.pop();
  }
  has_immediate_ = !urgent_.empty() || !immediate_.empty();
  return event;
}

inline const Event* Partition::pop_before(Ticks end) {
  if (has_immediate_) [[unlikely]] {
    return pop_immediate(end);
  }
  return queue_.pop_before(end);
}

/// The run is sorted, so it is known which entities are next. In a large model they come from
/// memory in two steps: the entity, and a few events later whatever it points to.
inline void Partition::prefetch_upcoming() const {
  const auto is_direct = [](const Event* event) {
    return event != nullptr && (event->port & kEnvelopeFlag) == 0;
  };
  if (const Event* const event = queue_.upcoming(12); is_direct(event)) {
    const std::byte* const cell = handlers_[event->port >> kPortPageBits].cell(event->port);
    prefetch(cell, 128);
    if (follows_pointers_) {
      prefetch(cell + 128, 192);
    }
  }
  if (const Event* const event = queue_.upcoming(6); follows_pointers_ && is_direct(event)) {
    const Handler& handler = handlers_[event->port >> kPortPageBits];
    if (handler.prefetch != nullptr) {
      handler.prefetch(handler.cell(event->port), *event);
    }
  }
}

/// The event loop. After a failure it is `Cautious`: it finishes the tick without the entities that
/// failed, so that every partitioning finds the same failures.
template <bool Cautious>
void Partition::dispatch(Ticks end, std::uint64_t& budget) {
  Port port = 0;
  std::uint64_t left = budget;
  const auto deliver = [&](const Event& event) {
    now_ = event.time;
    --left;
    if (!Cautious || !failed_.contains(entity_at(port))) {
      const Handler& handler = handlers_[port >> kPortPageBits];
      handler.call(*this, handler, port - handler.inbox, event);
    }
  };
  try {
    while (left > 0) {
      const Event* const event = pop_before(std::min(end, stop_time_));
      if (event == nullptr) {
        break;
      }
      if (prefetches_) {
        prefetch_upcoming();
      }
      port = event->port;
      if ((port & kEnvelopeFlag) == 0) [[likely]] {
        deliver(*event);
      } else if (Envelope envelope = envelopes_.open(port); envelope.serial != 0) {
        port = envelope.port;
        parcel_ = std::move(envelope.parcel);
        deliver(*event);
        parcel_.clear();
      }
    }
  } catch (const std::bad_alloc&) {
    throw;  // it may be the queue's own, and no entity is to blame
  } catch (...) {
    parcel_.clear();
    fail(entity_at(port));
  }
  budget = left;
}

std::uint64_t Partition::run(Ticks end, std::uint64_t budget) {
  std::uint64_t left = budget;
  leap_end_ = end;
  leaps_left_ = budget - 1;
  if (!failure_) {
    dispatch<false>(end, left);
  } else {
    dispatch<true>(end, left);
  }
  event_count_ += (budget - left) + (budget - 1 - std::exchange(leaps_left_, 0));
  return budget - left;
}

Ticks Partition::next_time() {
  while (!immediate_.empty() && discard_if_cancelled(immediate_.front())) {
    immediate_.pop();
  }
  if (!urgent_.empty() || !immediate_.empty()) {
    return now_;
  }
  for (const Event* event = queue_.peek(); event != nullptr; event = queue_.peek()) {
    if (!discard_if_cancelled(*event)) {
      return event->time;
    }
    queue_.pop_before(Ticks::never());
  }
  return Ticks::never();
}

std::span<Batch> Partition::flip_outboxes() {
  outboxes_.swap(spare_outboxes_);
  earliest_sent_ = Ticks::never();
  return spare_outboxes_;
}

void Partition::absorb(Batch& batch) {
  auto envelope = batch.envelopes.begin();
  constexpr std::size_t kAhead = 2048;  // bytes; they come from another core's cache
  prefetch(batch.events.data(), std::min(kAhead, batch.events.size() * sizeof(Event)));
  for (const Event& event : batch.events) {
    prefetch(std::min<const Event*>(&event + (kAhead / sizeof(Event)), &batch.events.back()));
    Port port = event.port;
    if (port == kEnvelopeFlag) [[unlikely]] {
      port = envelopes_.seal(envelope->port, std::move(envelope->parcel));
      ++envelope;
    }
    queue_.push(event.time, [&](Event& place) {
      place = event;
      place.port = port;
    });
  }
  batch.events.clear();
  batch.envelopes.clear();
}

}  // namespace tickwise::detail
