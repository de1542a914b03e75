// Runs every algorithm on real buffers, against what MPI defines.

#include "tickwise/collectives/algorithms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "throws.hpp"
#include "tickwise/core/random.hpp"

namespace tickwise::collectives {
namespace {

/// A list of (rank, position), so that joining two shows which operands met, and in what order.
using Element = std::vector<std::uint32_t>;
using Vector = std::vector<Element>;

Element element(std::uint32_t rank, std::uint64_t position) {
  return {(rank << 16U) | static_cast<std::uint32_t>(position)};
}

/// Ready steps run in a random order. A message moves only when its receive is there too, as late
/// as can be, which shows up buffers that are reused too soon, and any need for buffering.
class Machine {
 public:
  struct Rank final : StepSink {
    std::shared_ptr<const Schedule> schedule;
    std::unique_ptr<Cursor> cursor;
    std::array<Vector, 3> buffers;
    std::vector<Step> ready;

    void take(const Step& step) override { ready.push_back(step); }
    Element& at(Place place, std::uint64_t i) {
      return buffers.at(static_cast<std::size_t>(place.buffer)).at(place.offset + i);
    }
    void complete(std::size_t position) {
      const std::uint32_t id = ready[position].id;
      ready.erase(ready.begin() + static_cast<std::ptrdiff_t>(position));
      cursor->complete(id, *this);
    }
    [[nodiscard]] std::size_t first(Step::Kind kind, std::uint32_t peer) const {
      const auto fits = [&](const Step& it) { return it.kind == kind && it.peer == peer; };
      return static_cast<std::size_t>(std::ranges::find_if(ready, fits) - ready.begin());
    }
  };

  explicit Machine(std::uint32_t size) : ranks(size), stream_({size}, "order") {}

  void run() {
    for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) {
      ranks[rank].cursor = ranks[rank].schedule->cursor(rank);
      ranks[rank].cursor->start(ranks[rank]);
    }
    while (step()) {
    }
  }

  std::vector<Rank> ranks;

 private:
  bool step() {
    const auto size = static_cast<std::uint32_t>(ranks.size());
    for (std::uint32_t i = 0, start = stream_.below(size); i < size; ++i) {
      const std::uint32_t rank = (start + i) % size;
      const std::size_t count = ranks[rank].ready.size();
      for (std::size_t j = 0, first = stream_() % 1024; j < count; ++j) {
        if (attempt(rank, (first + j) % count)) {
          return true;
        }
      }
    }
    return false;
  }

  bool attempt(std::uint32_t number, std::size_t position) {
    Rank& rank = ranks[number];
    const Step step = rank.ready[position];
    if (step.kind == Step::Kind::receive) {
      return false;
    }
    if (step.kind != Step::Kind::send) {
      combine(rank, step);
      rank.complete(position);
      return true;
    }
    Rank& peer = ranks.at(step.peer);
    const std::size_t match = peer.first(Step::Kind::receive, number);
    if (match == peer.ready.size() || rank.first(Step::Kind::send, step.peer) != position) {
      return false;
    }
    EXPECT_EQ(step.count, peer.ready[match].count);
    EXPECT_LE(step.count, rank.schedule->extent().largest_message);
    for (std::uint64_t i = 0; i < step.count; ++i) {
      peer.at(peer.ready[match].target, i) = rank.at(step.source, i);
    }
    peer.complete(match);
    rank.complete(position);
    return true;
  }

  static void combine(Rank& rank, const Step& step) {
    for (std::uint64_t i = 0; i < step.count; ++i) {
      const Element source = rank.at(step.source, i);
      Element& target = rank.at(step.target, i);
      if (step.kind == Step::Kind::copy) {
        target.clear();
      }
      target.insert(step.source_is_first ? target.begin() : target.end(), source.begin(),
                    source.end());
    }
  }

  RandomStream stream_;
};

/// What MPI defines. `block` is the count that one rank has for another.
class Definition {
 public:
  Definition(const Call& call, bool is_uneven)
      : call_(call), size_(static_cast<std::uint32_t>(call.ranks)), is_uneven_(is_uneven) {}

  [[nodiscard]] std::uint64_t block(std::uint32_t from, std::uint32_t to) const {
    return is_uneven_ ? ((to * 5) + (is("all_to_all") ? from * 3 : 1)) % 4 : call_.count;
  }

  [[nodiscard]] Call call_at(std::uint32_t rank) const {
    Call call = call_;
    for (std::uint32_t other = 0; is_uneven_ && other < size_; ++other) {
      call.counts.push_back(block(rank, other));
      if (is("all_to_all")) {
        call.receive_counts.push_back(block(other, rank));
      }
    }
    return call;
  }

  [[nodiscard]] Vector input(std::uint32_t rank) const {
    std::uint64_t length = is("gather") || is("allgather") ? block(rank, rank) : call_.count;
    if (is("scatter") || is("reduce_scatter") || is("all_to_all")) {
      length = offset(rank, size_);
    }
    return part(rank, 0, (is("scatter") || is("broadcast")) && rank != root() ? 0 : length);
  }

  [[nodiscard]] Vector output(std::uint32_t rank) const {
    if ((is("reduce") || is("gather")) && rank != root()) {
      return {};
    }
    if (is("broadcast")) {
      return input(root());
    }
    if (is("scatter")) {
      return part(root(), offset(0, rank), block(0, rank));
    }
    if (is("reduce_scatter")) {
      return reduced(size_, offset(0, rank), block(0, rank));
    }
    if (is("gather") || is("allgather") || is("all_to_all")) {
      Vector all;
      for (std::uint32_t from = 0; from < size_; ++from) {
        const Vector more =
            is("all_to_all") ? part(from, offset(from, rank), block(from, rank)) : input(from);
        all.insert(all.end(), more.begin(), more.end());
      }
      return all;
    }
    return reduced(is("scan") ? rank + 1 : size_, 0, call_.count);
  }

 private:
  [[nodiscard]] bool is(std::string_view name) const { return call_.collective == name; }
  [[nodiscard]] std::uint32_t root() const { return static_cast<std::uint32_t>(call_.root); }

  [[nodiscard]] std::uint64_t offset(std::uint32_t from, std::uint32_t to) const {
    std::uint64_t sum = 0;
    for (std::uint32_t other = 0; other < to; ++other) {
      sum += block(from, other);
    }
    return sum;
  }

  static Vector part(std::uint32_t rank, std::uint64_t first, std::uint64_t count) {
    Vector vector(count);
    std::ranges::generate(vector, [&] { return element(rank, first++); });
    return vector;
  }

  static Vector reduced(std::uint32_t ranks, std::uint64_t first, std::uint64_t count) {
    Vector vector(count);
    for (std::uint64_t i = 0; i < count; ++i) {
      for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        vector[i].push_back(element(rank, first + i)[0]);
      }
    }
    return vector;
  }

  Call call_;
  std::uint32_t size_;
  bool is_uneven_;
};

void check(const Call& call, bool is_uneven) {
  SCOPED_TRACE(fmt::format("{} by {}: {} ranks, count {}, root {}, commutative {}, uneven {}",
                           call.collective, call.algorithm, call.ranks, call.count, call.root,
                           call.is_commutative, is_uneven));
  const Definition definition(call, is_uneven);
  const auto size = static_cast<std::uint32_t>(call.ranks);
  Machine machine(size);
  std::size_t largest = 0;
  for (std::uint32_t rank = 0; rank < size; ++rank) {
    auto& [input, output, scratch] = machine.ranks[rank].buffers;
    machine.ranks[rank].schedule = schedule_of(definition.call_at(rank));
    input = definition.input(rank);
    output.resize(definition.output(rank).size());
    largest = std::max({largest, input.size(), output.size()});
  }
  for (Machine::Rank& rank : machine.ranks) {
    rank.buffers[2].resize(2 * largest);
  }
  machine.run();
  for (std::uint32_t rank = 0; rank < size; ++rank) {
    auto& [input, output, scratch] = machine.ranks[rank].buffers;
    if (call.is_commutative) {
      std::ranges::for_each(output, [](Element& it) { std::ranges::sort(it); });
    }
    ASSERT_TRUE(machine.ranks[rank].ready.empty()) << "rank " << rank << " is stuck";
    ASSERT_EQ(input, definition.input(rank));
    ASSERT_EQ(output, definition.output(rank)) << "at rank " << rank;
  }
}

class Collective : public testing::TestWithParam<std::string_view> {};

TEST_P(Collective, GivesTheRightDataWithEveryAlgorithm) {
  const std::string name(GetParam());
  const bool has_blocks =
      name.ends_with("gather") || name.ends_with("scatter") || name == "all_to_all";
  for (const std::string_view algorithm : algorithm_names(name)) {
    for (std::int64_t ranks = 1; ranks <= 33; ++ranks) {
      for (const bool commutes : {true, false}) {
        Call call{.collective = name,
                  .algorithm = std::string(algorithm),
                  .ranks = ranks,
                  .count = name == "barrier" ? 0U : 2U,
                  .root = commutes ? ranks / 3 : ranks - 1,
                  .is_commutative = commutes,
                  .moves_data = true,
                  .repeats = 2};
        check(call, false);
        call.root = 0;
        call.count *= 19;
        check(call, has_blocks);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(All, Collective, testing::ValuesIn(collective_names()));

TEST(Algorithms, RefuseWhatTheyCannotDo) {
  EXPECT_TRUE(throws([] { return schedule_of({.collective = "allsum"}); }, "one of allreduce, "));
  EXPECT_TRUE(
      throws([] { return schedule_of({.algorithm = "tree"}); }, "ring, recursive_doubling"));
  EXPECT_TRUE(
      throws([] { return schedule_of({.ranks = 2, .counts = {1, 2}}); }, "same at all ranks"));
  EXPECT_TRUE(
      throws([] { return schedule_of({.ranks = 2, .root = 2}); }, "root must be from 0 to 1"));
}

}  // namespace
}  // namespace tickwise::collectives
