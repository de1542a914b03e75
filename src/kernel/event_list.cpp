#include "tickwise/kernel/detail/event_list.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace tickwise::detail {

EventChunk* ChunkPool::carve() {
  if (unused_.empty()) {
    // Slabs double from 16 KiB to a huge page. A large queue writes to thousands of chunks in turn,
    // and with small pages nearly every write would miss the TLB.
    constexpr std::size_t kHugePage = std::size_t{1} << 21U;
    const std::size_t bytes = std::size_t{1} << std::min<std::size_t>(14 + slabs_.size(), 21);
    const std::align_val_t alignment{bytes == kHugePage ? kHugePage : 128};
    std::unique_ptr<EventChunk, FreeSlab> slab(
        static_cast<EventChunk*>(::operator new(bytes, alignment)), FreeSlab{alignment});
#ifdef MADV_HUGEPAGE
    if (bytes == kHugePage) {
      madvise(slab.get(), bytes, MADV_HUGEPAGE);
    }
#endif
    slabs_.push_back(std::move(slab));
    unused_ = {slabs_.back().get(), bytes / sizeof(EventChunk)};
  }
  EventChunk* const chunk = unused_.data();
  unused_ = unused_.subspan(1);
  return chunk;
}

}  // namespace tickwise::detail
