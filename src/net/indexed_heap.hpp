#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace tickwise::net {

/// A binary heap of numbers with keys that can change. The caller keeps each number's position, so
/// that many heaps can share one array of them.
template <class Key>
class IndexedHeap {
 public:
  static constexpr std::uint32_t kAbsent = std::numeric_limits<std::uint32_t>::max();
  using Positions = std::vector<std::uint32_t>;

  struct Entry {
    Key key;
    std::uint32_t number;
  };

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] const Entry& top() const { return entries_.front(); }
  /// By position.
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

  /// Inserts the number, or changes its key.
  void set(std::uint32_t number, Key key, Positions& positions) {
    std::size_t position = positions[number];
    if (position == kAbsent) {
      position = entries_.size();
      entries_.emplace_back();
    }
    settle(position, {key, number}, positions);
  }

  void erase(std::uint32_t number, Positions& positions) {
    const std::size_t position = positions[number];
    if (position == kAbsent) {
      return;
    }
    positions[number] = kAbsent;
    const Entry last = entries_.back();
    entries_.pop_back();
    if (position < entries_.size()) {
      settle(position, last, positions);
    }
  }

 private:
  /// Moves the hole at `position` up or down to where `entry` belongs.
  void settle(std::size_t position, Entry entry, Positions& positions) {
    const auto fill = [&](const Entry& with) {
      entries_[position] = with;
      positions[with.number] = static_cast<std::uint32_t>(position);
    };
    while (position > 0 && entry.key < entries_[(position - 1) / 2].key) {
      fill(entries_[(position - 1) / 2]);
      position = (position - 1) / 2;
    }
    const std::size_t size = entries_.size();
    for (std::size_t child = (2 * position) + 1; child < size; child = (2 * position) + 1) {
      const std::size_t other = child + 1 < size ? child + 1 : child;
      child += entries_[other].key < entries_[child].key ? 1U : 0U;
      if (!(entries_[child].key < entry.key)) {
        break;
      }
      fill(entries_[child]);
      position = child;
    }
    fill(entry);
  }

  std::vector<Entry> entries_;
};

}  // namespace tickwise::net
