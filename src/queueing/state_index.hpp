#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "queueing/plan.hpp"

namespace tickwise::queueing {

/// Numbers rows of equal width in the order that they are first seen.
class StateIndex {
 public:
  explicit StateIndex(std::size_t width) : width_(width), slots_(1024) {}

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] std::span<const Index> row(Index number) const {
    return std::span(rows_).subspan(number * width_, width_);
  }

  /// It also starts to fetch what `number_of` will look at.
  [[nodiscard]] Index hash_of(std::span<const Index> row) const {
    std::uint64_t sum = 0;
    for (const Index part : row) {
      sum = (sum + part) * 0x9e3779b97f4a7c15U;
    }
    const auto hash = static_cast<Index>(mix_bits(sum));
    __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
    return hash;
  }

  Index number_of(std::span<const Index> wanted, Index hash) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number == kNone) {
        slot = {hash, size_++};
        rows_.insert(rows_.end(), wanted.begin(), wanted.end());
        if (2 * std::size_t{size_} > slots_.size()) {
          grow();
        }
        return size_ - 1;
      }
      if (slot.hash == hash && std::ranges::equal(row(slot.number), wanted, std::equal_to{})) {
        return slot.number;
      }
    }
  }

 private:
  struct Slot {
    Index hash = 0;
    Index number = kNone;
  };

  void grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      std::size_t at = slot.hash;
      while (slot.number != kNone && slots_[at & (slots_.size() - 1)].number != kNone) {
        ++at;
      }
      if (slot.number != kNone) {
        slots_[at & (slots_.size() - 1)] = slot;
      }
    }
  }

  std::size_t width_;
  Index size_ = 0;
  std::vector<Index> rows_;
  std::vector<Slot> slots_;
};

}  // namespace tickwise::queueing
