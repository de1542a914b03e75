#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "queueing/chance.hpp"
#include "queueing/job.hpp"

namespace tickwise::queueing {

/// The jobs that wait at a station, in the order of its discipline.
class WaitingLine {
 public:
  /// A ranked line goes by `Job::outranks`, and takes a job back in its old turn.
  WaitingLine(Discipline::Order order, bool is_ranked) : order_(order), is_ranked_(is_ranked) {}

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool is_ranked() const { return is_ranked_; }

  void push(JobId id, const Job& job) {
    ++size_;
    if (is_ranked_) {
      push_ranked({job.rank, job.turn, {id, job.epoch, job.place}});
      return;
    }
    if (stored_ > mask_) [[unlikely]] {
      grow();
    }
    at(stored_++) = {id, job.epoch, job.place};
  }

  /// The job to serve next, and its place. The line must not be empty.
  template <class Chance>
  [[gnu::always_inline]] std::pair<JobId, Index> pop(const Pool<Job>& jobs, Chance& chance) {
    --size_;
    for (;;) {
      const Entry entry = is_ranked_ ? pop_ranked() : pop_plain(chance);
      if (jobs[entry.job].epoch == entry.epoch) [[likely]] {
        return {entry.job, entry.place};
      }
    }
  }

  /// Takes out one of its jobs, wherever it stands.
  void remove(JobId id, Pool<Job>& jobs);
  /// Up to `most` of its jobs, in an order that `push` would restore. A ranked line is sorted.
  [[nodiscard]] std::vector<JobId> list(const Pool<Job>& jobs, Index most = kNone) const;

 private:
  struct Entry {
    JobId job;
    Index epoch;
    Index place;
  };
  struct Ranked {
    double rank;
    std::int64_t turn;
    Entry entry;

    bool operator<(const Ranked& other) const {  // the heap has the greatest on top
      return rank > other.rank || (rank == other.rank && turn > other.turn);
    }
  };

  Entry& at(Index position) { return ring_[(first_ + position) & mask_]; }

  template <class Chance>
  [[gnu::always_inline]] Entry pop_plain(Chance& chance) {
    if (order_ == Discipline::Order::newest) {
      return at(--stored_);
    }
    const Entry oldest = at(0);
    const Index position = order_ == Discipline::Order::random
                               ? one_of(chance, stored_, [&](Index i) { return at(i).place; })
                               : 0;
    const Entry chosen = std::exchange(at(position), oldest);
    ++first_;
    --stored_;
    return chosen;
  }

  void push_ranked(Ranked entry);
  Entry pop_ranked();
  void grow();

  Index size_ = 0;
  Index stored_ = 0;  ///< in the ring, with the entries of jobs that were removed
  Index first_ = 0;
  Index mask_ = 3;
  Discipline::Order order_;
  bool is_ranked_;
  std::vector<Entry> ring_ = std::vector<Entry>(4);
  std::vector<Ranked> heap_;
};

}  // namespace tickwise::queueing
