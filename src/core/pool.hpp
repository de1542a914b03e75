#pragma once

#include <cstdint>
#include <vector>

namespace tickwise {

/// Items that are known by a small number. A freed one is handed out again as it was left, so that
/// it keeps the memory that it has allocated.
template <class Item>
class Pool {
 public:
  std::uint32_t take() {
    if (free_.empty()) {
      items_.emplace_back();
      return size() - 1;
    }
    const std::uint32_t number = free_.back();
    free_.pop_back();
    return number;
  }
  void free(std::uint32_t number) { free_.push_back(number); }

  /// The reference lasts until the next `take`.
  Item& operator[](std::uint32_t number) { return items_[number]; }
  const Item& operator[](std::uint32_t number) const { return items_[number]; }
  /// With the free ones.
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(items_.size()); }

 private:
  std::vector<Item> items_;
  std::vector<std::uint32_t> free_;
};

}  // namespace tickwise
