#pragma once

#include <cstddef>
#include <memory>
#include <new>

namespace tickwise::detail {

/// Uninitialised memory that shares no cache line with anything else. A large block asks for huge
/// pages: the kernel touches its blocks at random, and would miss the TLB nearly every time.
class MemoryBlock {
 public:
  static constexpr std::size_t kHugePage = std::size_t{1} << 21U;

  MemoryBlock() = default;
  MemoryBlock(std::size_t bytes, std::size_t alignment);

  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(memory_.get());
  }

 private:
  struct Free {
    std::align_val_t alignment;
    void operator()(void* memory) const { ::operator delete(memory, alignment); }
  };

  std::unique_ptr<void, Free> memory_{nullptr, {}};
};

}  // namespace tickwise::detail
