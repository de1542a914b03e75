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

}  // namespace tickwise
