#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>

#include "tickwise/collectives/schedule.hpp"

namespace tickwise::collectives {

/// Values under a peer and a tag, of which the oldest that fits is taken. Either side may be
/// `kAny`. The oldest few are in a plain list, and the rest are indexed.
template <class Value>
class MatchList {
 public:
  struct Entry {
    std::uint32_t peer;
    std::uint32_t tag;
    Value value;

    [[nodiscard]] bool fits(std::uint32_t other_peer, std::uint32_t other_tag) const {
      return (peer == other_peer || peer == kAny || other_peer == kAny) &&
             (tag == other_tag || tag == kAny || other_tag == kAny);
    }
  };

  void add(const Entry& entry) {
    if (rest_ == nullptr && first_.size() < kListed) [[likely]] {
      first_.push_back(entry);
    } else {
      add_to_rest(entry);
    }
  }

  std::optional<Entry> take(std::uint32_t peer, std::uint32_t tag) {
    for (auto entry = first_.begin(); entry != first_.end(); ++entry) {
      if (entry->fits(peer, tag)) {
        const Entry found = *entry;
        for (; entry + 1 != first_.end(); ++entry) {
          entry[0] = entry[1];
        }
        first_.pop_back();
        return found;
      }
    }
    return rest_ == nullptr ? std::nullopt : take_from_rest(peer, tag);
  }

  /// The oldest first.
  template <class Visit>
  void for_each(Visit visit) const {
    std::ranges::for_each(first_, visit);
    if (rest_ != nullptr) {
      for (const auto& [age, entry] : rest_->by_age) {
        visit(entry);
      }
    }
  }

 private:
  static constexpr std::size_t kListed = 32;

  struct Index {
    std::map<std::uint64_t, Entry> by_age;
    std::set<std::tuple<std::uint32_t, std::uint32_t, std::uint64_t>> by_key;
    std::uint64_t added = 0;
  };

  [[gnu::noinline]] void add_to_rest(const Entry& entry) {
    if (rest_ == nullptr) {
      rest_ = std::make_unique<Index>();
    }
    rest_->by_key.emplace(entry.peer, entry.tag, rest_->added);
    rest_->by_age.emplace_hint(rest_->by_age.end(), rest_->added++, entry);
  }

  [[gnu::noinline]] std::optional<Entry> take_from_rest(std::uint32_t peer, std::uint32_t tag) {
    auto& [by_age, by_key, added] = *rest_;
    auto oldest = by_age.begin();
    if (peer == kAny || tag == kAny || oldest->second.fits(peer, tag)) {
      oldest = std::ranges::find_if(by_age, [&](auto& it) { return it.second.fits(peer, tag); });
    } else {
      std::uint64_t age = added;
      for (const std::uint32_t listed_peer : {peer, kAny}) {
        for (const std::uint32_t listed_tag : {tag, kAny}) {
          const auto found = by_key.lower_bound({listed_peer, listed_tag, 0});
          if (found != by_key.end() && *found < std::tuple(listed_peer, listed_tag, age)) {
            age = std::get<2>(*found);
          }
        }
      }
      oldest = by_age.find(age);
    }
    if (oldest == by_age.end()) {
      return std::nullopt;
    }
    const Entry found = oldest->second;
    by_key.erase({found.peer, found.tag, oldest->first});
    by_age.erase(oldest);
    if (by_age.empty()) {
      rest_.reset();
    }
    return found;
  }

  boost::container::small_vector<Entry, 1> first_;
  std::unique_ptr<Index> rest_;
};

}  // namespace tickwise::collectives
