#include "tickwise/kernel/detail/bucket_sorter.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace tickwise::detail {
namespace {

constexpr std::size_t kFewEvents = 8;
constexpr unsigned kMaxDigitBits = 13;

unsigned width_of(std::uint64_t bits) { return static_cast<unsigned>(std::bit_width(bits)); }

}  // namespace

std::span<BucketSorter::Entry> BucketSorter::sort(const EventList& bucket) {
  size_ = bucket.size();
  if (front_.size() < size_ + kMargin) {
    front_.resize(size_ + kMargin);
    back_.resize(size_ + kMargin);
  }

  Entry* entry = entries().data();
  std::uint64_t set_in_any = 0;
  std::uint64_t set_in_all = ~std::uint64_t{0};
  std::uint64_t previous = 0;
  std::size_t descents = 0;
  const unsigned sender_bits = sender_bits_;
  bucket.for_each_chunk([&](std::span<const Event> events) {
    for (const Event& event : events) {
      // The high bits of time that the shift loses are equal throughout a bucket.
      const std::uint64_t key = (static_cast<std::uint64_t>(event.time.count) << sender_bits) |
                                static_cast<std::uint32_t>(event.sender);
      *entry++ = {key, &event};
      set_in_any |= key;
      set_in_all &= key;
      descents += key < previous ? 1 : 0;
      previous = key;
    }
  });
  if (descents == 0) {
    return entries();
  }
  if (size_ <= kFewEvents) {
    insertion_sort();
    return entries();
  }

  // Scattered times need one counting pass, with more bins than events, to be all but sorted.
  const std::uint64_t varying = set_in_any & ~set_in_all;
  const unsigned bits = std::min({width_of(size_) + 1, kMaxDigitBits, width_of(varying)});
  const Digit leading{width_of(varying) - bits, bits};
  if (count(leading) <= size_ / 2) {
    scatter(leading);
    insertion_sort();
  } else {
    radix_sort(varying);
  }
  return entries();
}

/// Counts the entries with each value of the digit, and returns how many pairs share a value.
std::uint64_t BucketSorter::count(Digit digit) {
  counts_.assign(std::size_t{1} << digit.bits, 0);
  const std::uint64_t mask = counts_.size() - 1;
  std::uint32_t* const counts = counts_.data();
  std::uint64_t pairs = 0;
  for (const Entry& entry : entries()) {
    pairs += counts[(entry.key >> digit.shift) & mask]++;
  }
  return pairs;
}

/// Orders the entries by the digit just counted.
void BucketSorter::scatter(Digit digit) {
  std::exclusive_scan(counts_.begin(), counts_.end(), counts_.begin(), std::uint32_t{kMargin});
  const std::uint64_t mask = counts_.size() - 1;
  std::uint32_t* const starts = counts_.data();
  Entry* const sorted = back_.data();
  for (const Entry& entry : entries()) {
    sorted[starts[(entry.key >> digit.shift) & mask]++] = entry;
  }
  front_.swap(back_);
}

void BucketSorter::insertion_sort() {
  Entry* const first = entries().data();
  first[-1].key = 0;  // stops the inner loop
  for (Entry* next = first + 1; next < first + size_; ++next) {
    if (next->key < next[-1].key) [[unlikely]] {
      const Entry moving = *next;
      Entry* hole = next;
      for (; moving.key < hole[-1].key; --hole) {
        *hole = hole[-1];
      }
      *hole = moving;
    }
  }
}

/// Least significant digit first, skipping the bits that all keys share. Ties cost no extra.
void BucketSorter::radix_sort(std::uint64_t varying_bits) {
  const unsigned bits = std::clamp(width_of(size_), 6U, 11U);
  while (varying_bits != 0) {
    const auto shift = static_cast<unsigned>(std::countr_zero(varying_bits));
    const std::uint64_t covered = (varying_bits >> shift) & ((std::uint64_t{1} << bits) - 1);
    const Digit digit{shift, width_of(covered)};
    count(digit);
    scatter(digit);
    varying_bits ^= covered << shift;
  }
}

}  // namespace tickwise::detail
