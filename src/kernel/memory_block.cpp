#include "tickwise/kernel/detail/memory_block.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "tickwise/lockfree/spsc_ring.hpp"

namespace tickwise::detail {

MemoryBlock::MemoryBlock(std::size_t bytes, std::size_t alignment) {
  const std::size_t unit =
      std::max(alignment, bytes >= kHugePage / 2 ? kHugePage : lockfree::kCacheSeparation);
  bytes = (bytes + unit - 1) / unit * unit;
  memory_ = {::operator new(bytes, std::align_val_t{unit}), Free{std::align_val_t{unit}}};
#ifdef MADV_HUGEPAGE
  if (unit == kHugePage) {
    madvise(memory_.get(), bytes, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace tickwise::detail
