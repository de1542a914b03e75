#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace tickwise {

/// A queue of plain values in one array. Unlike `std::deque` it allocates nothing while empty, and
/// nothing once it has grown, which matters when there is one for every connection.
template <class Item>
class Fifo {
 public:
  [[nodiscard]] bool empty() const { return first_ == items_.size(); }
  [[nodiscard]] std::span<Item> items() { return std::span(items_).subspan(first_); }
  [[nodiscard]] std::span<const Item> items() const { return std::span(items_).subspan(first_); }
  [[nodiscard]] const Item& front() const { return items_[first_]; }

  Item& push(const Item& item = {}) {
    if (first_ > 0 && first_ >= items_.size() / 2) {
      items_.erase(items_.begin(), items_.begin() + static_cast<std::ptrdiff_t>(first_));
      first_ = 0;
    }
    return items_.emplace_back(item);
  }

  /// The reference lasts until the next push.
  const Item& pop() { return items_[first_++]; }

 private:
  std::vector<Item> items_;
  std::size_t first_ = 0;
};

}  // namespace tickwise
