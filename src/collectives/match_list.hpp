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

/// Which side of a `MatchList` may have `kAny`.
enum class Wildcards : bool { in_entries, in_requests };

/// Values under a peer and a tag, of which the oldest that fits is taken. The oldest few are in a
/// plain list, and the rest are indexed.
template <class Value, Wildcards Side = Wildcards::in_entries>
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

  /// The side without wildcards stands for all that could match it.
  template <class Visit>
  static void for_each_key(std::uint32_t peer, std::uint32_t tag, Wildcards other, Visit visit) {
    visit(peer, tag);
    if (Side == other) {
      visit(kAny, tag);
      visit(peer, kAny);
      visit(kAny, kAny);
    }
  }

  [[gnu::noinline]] void add_to_rest(const Entry& entry) {
    if (rest_ == nullptr) {
      rest_ = std::make_unique<Index>();
    }
    for_each_key(entry.peer, entry.tag, Wildcards::in_requests,
                 [&](std::uint32_t peer, std::uint32_t tag) {
                   rest_->by_key.emplace(peer, tag, rest_->added);
                 });
    rest_->by_age.emplace_hint(rest_->by_age.end(), rest_->added++, entry);
  }

  [[gnu::noinline]] std::optional<Entry> take_from_rest(std::uint32_t peer, std::uint32_t tag) {
    auto& by_age = rest_->by_age;
    auto& by_key = rest_->by_key;
    std::uint64_t age = rest_->added;
    for_each_key(peer, tag, Wildcards::in_entries,
                 [&](std::uint32_t key_peer, std::uint32_t key_tag) {
                   const auto first = by_key.lower_bound({key_peer, key_tag, 0});
                   if (first != by_key.end() && *first < std::tuple(key_peer, key_tag, age)) {
                     age = std::get<2>(*first);
                   }
                 });
    const auto oldest = by_age.find(age);
    if (oldest == by_age.end()) {
      return std::nullopt;
    }
    const Entry found = oldest->second;
    for_each_key(found.peer, found.tag, Wildcards::in_requests,
                 [&](std::uint32_t key_peer, std::uint32_t key_tag) {
                   by_key.erase({key_peer, key_tag, age});
                 });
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
