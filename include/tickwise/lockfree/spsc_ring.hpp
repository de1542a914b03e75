#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tickwise/core/error.hpp"

namespace tickwise::lockfree {

/// Data this far apart shares neither a cache line nor a pair of lines that are fetched together.
inline constexpr std::size_t kCacheSeparation = 128;

/// A wait-free FIFO for one producer thread and one consumer thread that holds exactly `capacity`
/// items. Each side counts its items in a `Counter`, which may wrap.
template <std::movable Item, std::unsigned_integral Counter = std::size_t>
class SpscRing {
 public:
  static constexpr std::size_t kMaxCapacity =
      std::min<std::size_t>(std::size_t{1} << 30U, (std::numeric_limits<Counter>::max() / 2) + 1);

  explicit SpscRing(std::size_t capacity)
      : capacity_(checked(capacity)), mask_(std::bit_ceil(capacity) - 1), slots_(mask_ + 1) {}

  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Producer only. When the ring is full it returns false and leaves `item` untouched.
  template <class Value>
    requires std::assignable_from<Item&, Value>
  bool try_push(Value&& item) {
    if (room_for(1) == 0) {
      return false;
    }
    slots_[producer_.count & mask_] = std::forward<Value>(item);
    advance(producer_, 1);
    return true;
  }

  /// Consumer only. When the ring is empty it returns false.
  bool try_pop(Item& item) {
    if (ready_for(1) == 0) {
      return false;
    }
    item = std::move(slots_[consumer_.count & mask_]);
    advance(consumer_, 1);
    return true;
  }

  /// Producer only. Copies as many leading items as fit, and returns how many.
  std::size_t push_batch(std::span<const Item> items) {
    const std::size_t count = room_for(items.size());
    const auto [first, wrapped] = pieces(producer_, count);
    std::ranges::copy(items.first(first.size()), first.begin());
    std::ranges::copy(items.subspan(first.size(), wrapped.size()), wrapped.begin());
    advance(producer_, count);
    return count;
  }

  /// Consumer only. Fills the front of `items` with what is ready, and returns how many.
  std::size_t pop_batch(std::span<Item> items) {
    const std::size_t count = ready_for(items.size());
    const auto [first, wrapped] = pieces(consumer_, count);
    std::ranges::move(wrapped, std::ranges::move(first, items.begin()).out);
    advance(consumer_, count);
    return count;
  }

 private:
  struct Side {
    /// Items that this side has handled. Only its own thread touches this line.
    alignas(kCacheSeparation) Counter count = 0;
    /// How far `count` may go, as last learned. It spares most reads of the other side's line.
    Counter limit = 0;
    /// A copy of `count` for the other side.
    alignas(kCacheSeparation) std::atomic<Counter> published = 0;
  };

  static std::size_t checked(std::size_t capacity) {
    if (capacity == 0 || capacity > kMaxCapacity) {
      throw InputError("ring: capacity must be from 1 to " + std::to_string(kMaxCapacity) +
                       ", got " + std::to_string(capacity));
    }
    return capacity;
  }

  static std::size_t claim(Side& own, const Side& other, std::size_t lead, std::size_t wanted) {
    if (static_cast<Counter>(own.limit - own.count) < wanted) {
      // Pairs with the release in advance(): the other side is done with the slots it has counted.
      own.limit = static_cast<Counter>(other.published.load(std::memory_order_acquire) + lead);
    }
    return std::min<std::size_t>(static_cast<Counter>(own.limit - own.count), wanted);
  }
  std::size_t room_for(std::size_t wanted) {
    return claim(producer_, consumer_, capacity_, wanted);
  }
  std::size_t ready_for(std::size_t wanted) { return claim(consumer_, producer_, 0, wanted); }

  static void advance(Side& own, std::size_t count) {
    own.count = static_cast<Counter>(own.count + count);
    own.published.store(own.count, std::memory_order_release);  // pairs with the acquire in claim()
  }

  /// A side's next `count` slots: those before the end of the storage, and those that wrap.
  std::pair<std::span<Item>, std::span<Item>> pieces(const Side& side, std::size_t count) {
    const std::span<Item> slots(slots_);
    const std::size_t start = side.count & mask_;
    const std::size_t first = std::min(count, slots.size() - start);
    return {slots.subspan(start, first), slots.first(count - first)};
  }

  std::size_t capacity_;
  std::size_t mask_;
  std::vector<Item> slots_;
  Side producer_;
  Side consumer_;
};

}  // namespace tickwise::lockfree
