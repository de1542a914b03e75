#include "tickwise/kernel/detail/event_list.hpp"

namespace tickwise::detail {

EventChunk* ChunkPool::carve() {
  if (unused_.empty()) {
    // A small simulation stays small, and a large one soon gets huge pages.
    const std::size_t bytes =
        slabs_.size() < 5 ? std::size_t{16'384} << slabs_.size() : MemoryBlock::kHugePage;
    unused_ = {slabs_.emplace_back(bytes, alignof(EventChunk)).as<EventChunk>(),
               bytes / sizeof(EventChunk)};
  }
  EventChunk* const chunk = unused_.data();
  unused_ = unused_.subspan(1);
  return chunk;
}

}  // namespace tickwise::detail
