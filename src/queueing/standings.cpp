#include "queueing/standings.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace tickwise::queueing {

Standings::Standings(std::vector<std::int64_t> scores)
    : scores_(std::move(scores)),
      sums_(scores_.size() + 1),
      ranking_(scores_.size()),
      ranks_(scores_.size()) {
  std::ranges::iota(ranking_, 0U);
  std::ranges::stable_sort(ranking_, std::greater{}, [&](Index it) { return scores_[it]; });
  for (Index rank = 0; rank < ranking_.size(); ++rank) {
    ranks_[ranking_[rank]] = rank;
    put_back(rank);
  }
}

void Standings::increment(Index target) {
  // Trading places with the first of its equals keeps the ranking sorted.
  const auto first_equal = std::ranges::lower_bound(ranking_, scores_[target], std::greater{},
                                                    [&](Index it) { return scores_[it]; });
  const Index other = *first_equal;
  std::swap(*first_equal, ranking_[ranks_[target]]);
  std::swap(ranks_[other], ranks_[target]);
  ++scores_[target];
  add(target, 1);
}

void Standings::add(Index target, std::int64_t change) {
  total_ += change;
  for (Index i = target + 1; i < sums_.size(); i += i & -i) {
    sums_[i] += change;
  }
}

Index Standings::at(std::int64_t point) const {
  Index passed = 0;
  for (Index step = std::bit_floor(count_of(scores_)); step > 0; step /= 2) {
    if (passed + step < sums_.size() && sums_[passed + step] <= point) {
      passed += step;
      point -= sums_[passed];
    }
  }
  return passed;
}

}  // namespace tickwise::queueing
