#include "tickwise/kernel/detail/bucket_sorter.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

namespace tickwise::detail {
namespace {

using Entry = BucketSorter::Entry;

constexpr std::size_t kFewEvents = 8;
constexpr unsigned kMaxDigitBits = 13;

unsigned width_of(std::uint64_t bits) { return static_cast<unsigned>(std::bit_width(bits)); }

/// Sorts entries that are nearly in order. It gives up, with all entries still there and equal keys
/// still in order, once it has moved them more than `budget` places in all.
bool insertion_sort(std::span<Entry> entries, std::ptrdiff_t budget) {
  Entry* const first = entries.data();
  first[-1].key = 0;  // stops the inner loop
  for (Entry* next = first + 1; next < first + entries.size(); ++next) {
    if (next->key < next[-1].key) [[unlikely]] {
      const Entry moving = *next;
      Entry* hole = next;
      for (; moving.key < hole[-1].key; --hole) {
        *hole = hole[-1];
      }
      *hole = moving;
      budget -= next - hole;
      if (budget < 0) {
        return false;
      }
    }
  }
  return true;
}

/// One stable pass of a counting sort, by `bits` bits of the key from `shift` up.
template <class Count>
void counting_sort(std::span<const Entry> from, Entry* to, unsigned shift, unsigned bits) {
  constexpr std::size_t kLanes = sizeof(std::uint64_t) / sizeof(Count);
  const std::size_t bins = std::size_t{1} << bits;
  std::array<Count, std::size_t{1} << kMaxDigitBits> counts;  // NOLINT(*-member-init): see below
  std::fill_n(counts.begin(), std::max(bins, kLanes), 0);
  for (const Entry& entry : from) {
    ++counts[(entry.key >> shift) & (bins - 1)];
  }

  // Multiplying by a 1 in every lane sums the counts of a whole word at once.
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kOnes = ~std::uint64_t{0} / std::numeric_limits<Count>::max();
  std::uint64_t total = 0;
  for (std::size_t bin = 0; bin < bins; bin += kLanes) {
    std::uint64_t word = 0;
    std::memcpy(&word, &counts[bin], sizeof(word));
    const std::uint64_t starts = ((word + total) * kOnes) - word;
    std::memcpy(&counts[bin], &starts, sizeof(word));
    total += (word * kOnes) >> (64 - (8 * sizeof(Count)));
  }

  for (const Entry& entry : from) {
    to[counts[(entry.key >> shift) & (bins - 1)]++] = entry;
  }
}

}  // namespace

std::span<Entry> BucketSorter::sort(const EventList& bucket) {
  size_ = bucket.size();
  if (front_.size() < size_ + kMargin) {
    front_.resize(size_ + kMargin);
    back_.resize(size_ + kMargin);
  }

  Entry* entry = entries().data();
  std::uint64_t set_in_any = 0;
  std::uint64_t set_in_all = ~std::uint64_t{0};
  const unsigned sender_bits = sender_bits_;
  bucket.for_each_chunk([&](std::span<const Event> events) {
    for (const Event& event : events) {
      // The high bits of time that the shift loses are equal throughout a bucket.
      const std::uint64_t key = (static_cast<std::uint64_t>(event.time.count) << sender_bits) |
                                static_cast<std::uint32_t>(event.sender);
      *entry++ = {key, &event};
      set_in_any |= key;
      set_in_all &= key;
    }
  });
  if (size_ <= kFewEvents) {
    insertion_sort(entries(), kFewEvents * kFewEvents);
  } else {
    sort_by(set_in_any & ~set_in_all);
  }
  return entries();
}

/// Scattered times need one pass, with more bins than events, to be all but sorted. Tied times need
/// a pass by sender before it. Anything else gets a full radix sort. Each bucket starts with the
/// method that last worked, and now and then with the cheapest.
void BucketSorter::sort_by(std::uint64_t varying) {
  const std::uint64_t senders = varying & ((std::uint64_t{1} << sender_bits_) - 1);
  const std::uint64_t times = varying ^ senders;
  if (++bucket_count_ % 64 == 0) {
    method_ = Method::scattered;
  }
  while (times != 0 && method_ != Method::radix) {
    if (method_ == Method::tied) {
      radix_sort(senders);
    }
    const unsigned top = width_of(times);
    const unsigned bits = std::min({width_of(size_) + 1, kMaxDigitBits, top - sender_bits_});
    sort_digit(top - bits, bits);
    if (insertion_sort(entries(), static_cast<std::ptrdiff_t>(size_ / 2) + 8)) {
      return;
    }
    method_ = method_ == Method::scattered ? Method::tied : Method::radix;
  }
  radix_sort(varying);
}

/// Least significant digit first, skipping the bits that are not in `varying`.
void BucketSorter::radix_sort(std::uint64_t varying) {
  const unsigned bits = std::clamp(width_of(size_) + 2, 8U, 12U);
  while (varying != 0) {
    const auto shift = static_cast<unsigned>(std::countr_zero(varying));
    const std::uint64_t covered = (varying >> shift) & ((std::uint64_t{1} << bits) - 1);
    sort_digit(shift, width_of(covered));
    varying ^= covered << shift;
  }
}

void BucketSorter::sort_digit(unsigned shift, unsigned bits) {
  if (size_ <= std::numeric_limits<std::uint16_t>::max()) {
    counting_sort<std::uint16_t>(entries(), &back_[kMargin], shift, bits);
  } else {
    counting_sort<std::uint32_t>(entries(), &back_[kMargin], shift, bits);
  }
  front_.swap(back_);
}

}  // namespace tickwise::detail
