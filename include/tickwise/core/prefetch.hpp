#pragma once

#include <cstddef>

namespace tickwise {

/// Asks the CPU to start loading `bytes` from `address`, which need not be valid.
[[gnu::always_inline]] inline void prefetch(const void* address, std::size_t bytes = 1) {
  for (std::size_t offset = 0; offset < bytes; offset += 64) {
    __builtin_prefetch(static_cast<const std::byte*>(address) + offset);
  }
  // GCC deletes a call to a function that does nothing but prefetch.
  asm volatile("");
}

/// Also takes the line away from any other core that has read it.
[[gnu::always_inline]] inline void prefetch_for_writing(const void* address) {
#ifdef __x86_64__
  asm volatile("prefetchw (%0)" : : "r"(address));  // compilers emit it only for a chosen -march
#else
  __builtin_prefetch(address, 1);
#endif
}

}  // namespace tickwise
