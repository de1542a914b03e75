#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "tickwise/collectives/schedule.hpp"

namespace tickwise::collectives {

/// Some elements of a buffer.
struct Range {
  Buffer buffer = Buffer::input;
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
};

/// A vector cut into consecutive blocks.
class Blocks {
 public:
  /// As equal as they can be, the longer ones first.
  Blocks(std::uint64_t total, std::uint32_t parts)
      : parts_(parts), least_(total / parts), longer_(total % parts) {}

  explicit Blocks(std::span<const std::uint64_t> counts)
      : parts_(static_cast<std::uint32_t>(counts.size())), offsets_(counts.size() + 1) {
    std::partial_sum(counts.begin(), counts.end(), offsets_.begin() + 1);
  }

  [[nodiscard]] std::uint64_t offset(std::uint32_t block) const {
    return offsets_.empty() ? (block * least_) + std::min<std::uint64_t>(block, longer_)
                            : offsets_[block];
  }
  [[nodiscard]] std::uint64_t count(std::uint32_t block) const {
    return offset(block + 1) - offset(block);
  }
  [[nodiscard]] std::uint64_t total() const { return offset(parts_); }

  /// The blocks from `first` up to `end`, of a vector at the start of the buffer.
  [[nodiscard]] Range in(Buffer buffer, std::uint32_t first, std::uint32_t end) const {
    return {buffer, offset(first), offset(end) - offset(first)};
  }
  [[nodiscard]] Range in(Buffer buffer, std::uint32_t block) const {
    return in(buffer, block, block + 1);
  }

  /// The elements in `blocks` blocks from `first`, going on from the last block to block 0.
  [[nodiscard]] std::uint64_t count_around(std::uint32_t first, std::uint32_t blocks) const {
    const std::uint32_t end = first + blocks;
    return (end <= parts_ ? offset(end) : total() + offset(end - parts_)) - offset(first);
  }

 private:
  std::uint32_t parts_;
  std::uint64_t least_ = 0;
  std::uint64_t longer_ = 0;
  std::vector<std::uint64_t> offsets_;
};

}  // namespace tickwise::collectives
