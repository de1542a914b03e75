#include "queueing/waiting_line.hpp"

namespace tickwise::queueing {

void WaitingLine::push_ranked(Ranked entry) {
  heap_.push_back(entry);
  std::ranges::push_heap(heap_, std::less{});
}

WaitingLine::Entry WaitingLine::pop_ranked() {
  std::ranges::pop_heap(heap_, std::less{});
  const Entry entry = heap_.back().entry;
  heap_.pop_back();
  return entry;
}

void WaitingLine::grow() {
  std::vector<Entry> larger(2 * ring_.size());
  for (Index position = 0; position < stored_; ++position) {
    larger[position] = at(position);
  }
  ring_ = std::move(larger);
  first_ = 0;
  mask_ = count_of(ring_) - 1;
}

void WaitingLine::remove(JobId id, Pool<Job>& jobs) {
  ++jobs[id].epoch;
  --size_;
  // Its entry stays, void, until such entries are the majority.
  if (stored_ + heap_.size() <= 2 * std::size_t{size_}) {
    return;
  }
  const auto is_void = [&](const Entry& it) { return jobs[it.job].epoch != it.epoch; };
  std::erase_if(heap_, [&](const Ranked& it) { return is_void(it.entry); });
  std::ranges::make_heap(heap_, std::less{});
  const Index stored = std::exchange(stored_, 0);
  for (Index position = 0; position < stored; ++position) {
    if (!is_void(at(position))) {
      at(stored_++) = at(position);
    }
  }
}

std::vector<JobId> WaitingLine::list(const Pool<Job>& jobs, Index most) const {
  std::vector<JobId> found;
  const auto add = [&](const Entry& entry) {
    if (jobs[entry.job].epoch == entry.epoch) {
      found.push_back(entry.job);
    }
  };
  for (Index position = 0; position < stored_ && found.size() < most; ++position) {
    add(ring_[(first_ + position) & mask_]);
  }
  for (std::size_t i = 0; i < heap_.size() && found.size() < most; ++i) {
    add(heap_[i].entry);
  }
  if (is_ranked_) {
    std::ranges::sort(found, [&](JobId a, JobId b) { return jobs[a].outranks(jobs[b]); });
  }
  return found;
}

}  // namespace tickwise::queueing
