#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tickwise/kernel/detail/event_list.hpp"

namespace tickwise::detail {

/// Sorts one bucket of the event queue by (time, sender), stably and in linear time.
class BucketSorter {
 public:
  struct Entry {
    std::uint64_t key;
    const Event* event;
  };

  /// Spare entries before the sorted ones, which the caller may write.
  static constexpr std::size_t kMargin = 64;

  /// Every sender's id fits in `sender_bits`.
  explicit BucketSorter(unsigned sender_bits) : sender_bits_(sender_bits) {}

  /// The times in one bucket may differ in this many low bits at most.
  [[nodiscard]] unsigned max_time_bits() const { return 63 - sender_bits_; }

  /// The result lasts until the next call.
  std::span<Entry> sort(const EventList& bucket);

 private:
  enum class Method : std::uint8_t { scattered, tied, radix };

  [[nodiscard]] std::span<Entry> entries() { return std::span(front_).subspan(kMargin, size_); }
  void sort_by(std::uint64_t varying);
  void radix_sort(std::uint64_t varying);
  void sort_digit(unsigned shift, unsigned bits);

  unsigned sender_bits_;
  std::size_t size_ = 0;
  std::vector<Entry> front_;
  std::vector<Entry> back_;
  Method method_ = Method::scattered;
  std::uint64_t bucket_count_ = 0;
};

}  // namespace tickwise::detail
