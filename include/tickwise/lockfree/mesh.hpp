#pragma once

#include <cstddef>
#include <deque>
#include <utility>
#include <vector>

#include "tickwise/lockfree/spsc_ring.hpp"

namespace tickwise::lockfree {

/// Lets every worker send to every worker, itself included, with one SPSC ring for each ordered
/// pair (the XQueue structure). Each item arrives once, in order within its pair.
/// Only worker `from` may push as `from`, and only worker `to` may pop as `to`.
template <class Item>
class Mesh {
 public:
  static constexpr std::size_t kMaxWorkers = 1024;

  Mesh(std::size_t workers, std::size_t ring_capacity) : turns_(checked(workers)) {
    for (std::size_t pair = 0; pair < workers * workers; ++pair) {
      rings_.emplace_back(ring_capacity);
    }
  }

  [[nodiscard]] std::size_t workers() const { return turns_.size(); }

  /// The ring of one pair, for single or batched pushes and pops.
  SpscRing<Item>& ring(std::size_t from, std::size_t to) { return rings_[(to * workers()) + from]; }

  /// Pops from any sender. Senders take turns, so none starves.
  bool try_pop_any(std::size_t to, Item& item) {
    std::size_t& from = turns_[to].sender;
    for (std::size_t tried = 0; tried < workers(); ++tried) {
      from = from + 1 == workers() ? 0 : from + 1;
      if (ring(from, to).try_pop(item)) {
        return true;
      }
    }
    return false;
  }

 private:
  struct alignas(kCacheSeparation) Turn {
    std::size_t sender = 0;
  };

  static std::size_t checked(std::size_t workers) {
    if (workers == 0 || workers > kMaxWorkers) {
      throw InputError("mesh: workers must be from 1 to " + std::to_string(kMaxWorkers) + ", got " +
                       std::to_string(workers));
    }
    return workers;
  }

  std::vector<Turn> turns_;
  std::deque<SpscRing<Item>> rings_;
};

}  // namespace tickwise::lockfree
