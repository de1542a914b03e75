#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "tickwise/kernel/detail/event.hpp"
#include "tickwise/kernel/detail/memory_block.hpp"

namespace tickwise::detail {

struct EventChunk {
  static constexpr std::size_t kEvents = 64;
  EventChunk* next;
  std::array<Event, kEvents> events;
};

/// Owns the chunks of one queue. The last one freed, which is still in cache, is the next one used.
class ChunkPool {
 public:
  EventChunk* take() {
    if (free_ == nullptr) [[unlikely]] {
      return carve();
    }
    EventChunk* chunk = free_;
    free_ = chunk->next;
    return chunk;
  }

  /// Takes back the chain of chunks from `first` to `last`.
  void give(EventChunk* first, EventChunk* last) {
    last->next = free_;
    free_ = first;
  }

 private:
  EventChunk* carve();

  EventChunk* free_ = nullptr;
  std::span<EventChunk> unused_;  ///< the rest of the newest slab, not yet touched
  std::vector<MemoryBlock> slabs_;
};

/// Events in the order appended, at addresses that stay put, in chunks borrowed from a pool.
class EventList {
 public:
  [[nodiscard]] bool empty() const { return first_ == nullptr; }
  [[nodiscard]] bool has_room() const { return end_ != room_end_; }
  [[nodiscard]] std::size_t size() const {
    return capacity_ - static_cast<std::size_t>(room_end_ - end_);
  }

  /// Requires `has_room()`.
  Event& append_in_room() { return *end_++; }

  Event& append(ChunkPool& pool) {
    if (!has_room()) [[unlikely]] {
      grow(pool);
    }
    return append_in_room();
  }

  /// Calls `visit` with the events of each chunk in turn.
  template <class Visitor>
  void for_each_chunk(Visitor visit) const {
    for (const EventChunk* chunk = first_; chunk != nullptr; chunk = chunk->next) {
      visit(events_of(chunk));
    }
  }

  /// Calls `visit` with each event, and frees each chunk as soon as it has been read.
  template <class Visitor>
  void drain(ChunkPool& pool, Visitor visit) && {
    for (EventChunk* chunk = first_; chunk != nullptr;) {
      for (const Event& event : events_of(chunk)) {
        visit(event);
      }
      EventChunk* const read = chunk;
      chunk = chunk->next;
      pool.give(read, read);
    }
  }

  void clear(ChunkPool& pool) {
    if (!empty()) {
      pool.give(first_, last_);
      *this = {};
    }
  }

 private:
  [[nodiscard]] std::span<const Event> events_of(const EventChunk* chunk) const {
    return {chunk->events.data(), chunk == last_ ? end_ : std::to_address(chunk->events.end())};
  }

  void grow(ChunkPool& pool) {
    EventChunk* const chunk = pool.take();
    chunk->next = nullptr;
    (empty() ? first_ : last_->next) = chunk;
    last_ = chunk;
    end_ = chunk->events.data();
    room_end_ = end_ + EventChunk::kEvents;
    capacity_ += EventChunk::kEvents;
  }

  Event* end_ = nullptr;
  Event* room_end_ = nullptr;
  EventChunk* first_ = nullptr;
  EventChunk* last_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace tickwise::detail
