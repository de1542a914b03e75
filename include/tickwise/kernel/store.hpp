#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "tickwise/kernel/claim.hpp"

namespace tickwise {

namespace detail {

[[noreturn]] void throw_no_item();

template <class Item>
class ItemsByArrival {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }

  void push_back(Item&& item) {
    items_.push_back(std::move(item));
    ++size_;
  }

  Item take_first() {
    --size_;
    Item item = std::move(items_.front());
    items_.pop_front();
    return item;
  }

  template <class Iterator>
  Item take(const Iterator& position) {
    --size_;
    Item item = std::move(*position);
    items_.erase(position);
    return item;
  }

 private:
  std::deque<Item> items_;
  std::size_t size_ = 0;  ///< a deque takes a dozen instructions to work out its own
};

template <class Item, class Less>
class ItemsByPriority {
 public:
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }
  void push_back(Item&& item) { items_.insert(std::move(item)); }
  Item take_first() { return take(begin()); }

  template <class Iterator>
  Item take(const Iterator& position) {
    return std::move(items_.extract(position).value());
  }

 private:
  std::multiset<Item, Less> items_;
};

}  // namespace detail

struct StoreOptions {
  double capacity = kUnlimited;
  std::string name = "store";
};

/// Items that some processes put and others get, first in, first out.
template <class Item, class Items = detail::ItemsByArrival<Item>>
class Store : public BasicResource {
 public:
  using Filter = std::function<bool(const Item&)>;

  /// Happens when the item is in the store. If it is destroyed before that, so is the item.
  class [[nodiscard]] Put final : public Claim {
    friend Store;

    Put(Store& store, Item&& item) : Claim(store, Side::put), item_(std::move(item)) {
      store.submit(*this);
    }

    Item item_;
  };

  /// Happens when it has an item, which awaiting it gives.
  class [[nodiscard]] Get final : public Claim {
   public:
    /// Moves the item out. It is an error unless `triggered()`.
    Item outcome() {
      if (!item_) [[unlikely]] {
        detail::throw_no_item();
      }
      return std::move(*item_);
    }

    [[gnu::always_inline]] ~Get() = default;

   private:
    friend Store;

    Get(Store& store, std::unique_ptr<Filter> filter)
        : Claim(store, Side::get), filter_(std::move(filter)) {
      store.submit(*this);
    }

    std::unique_ptr<Filter> filter_;
    std::optional<Item> item_;
  };

  explicit Store(Scheduler& scheduler, StoreOptions options = {})
      : BasicResource(scheduler, std::move(options.name), options.capacity) {}
  virtual ~Store() = default;

  Put put(Item item) { return {*this, std::move(item)}; }
  Get get() { return {*this, nullptr}; }
  /// The first item that `filter` accepts. Later gets may pass this one while it waits.
  Get get(Filter filter) { return {*this, std::make_unique<Filter>(std::move(filter))}; }

  [[nodiscard]] std::size_t size() const { return items_.size(); }

 private:
  /// Nobody waits for what the store could give, so a new claim can be tried ahead of the queue.
  template <class Kind>
  void submit(Kind& claim) {
    if (attempt(claim)) [[likely]] {
      serve_at_once(claim, std::same_as<Kind, Put> ? Side::put : Side::get);
    } else {
      enqueue(claim);
    }
  }

  bool attempt(Put& put) {
    const bool fits = detail::has_room(items_, capacity());
    if (fits) {
      items_.push_back(std::move(put.item_));
    }
    return changed_if(fits);
  }

  bool attempt(Get& get) {
    if (!get.filter_) [[likely]] {
      if (size() > 0) {
        get.item_.emplace(items_.take_first());
      }
    } else if (auto item = detail::take_item(items_, *get.filter_)) {
      get.item_.emplace(std::move(*item));
    }
    return changed_if(get.item_.has_value());
  }

  bool changed_if(bool changed) {
    if (changed) {
      monitor().set_count(now(), size());
    }
    return changed;
  }

  detail::Verdict offer(Claim& claim) final {
    if (claim.side == Side::put) {
      const bool served = attempt(static_cast<Put&>(claim));
      return {served, served};
    }
    const bool served = attempt(static_cast<Get&>(claim));
    return {served, size() > 0};
  }

  void on_withdrawn() final {}

  Items items_;
};

/// A store that gives its least item first, and equal items in the order they came.
template <class Item, class Less = std::less<Item>>
using PriorityStore = Store<Item, detail::ItemsByPriority<Item, Less>>;

}  // namespace tickwise
