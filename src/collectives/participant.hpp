#pragma once

#include <coroutine>
#include <cstdint>
#include <optional>
#include <utility>

#include "collectives/blocks.hpp"
#include "collectives/script.hpp"
#include "tickwise/collectives/algorithms.hpp"

namespace tickwise::collectives {

class Participant;

/// A call, with what all its ranks share worked out.
struct Plan {
  Call call;
  Script (*script)(Participant&);
  /// One for each rank. Where the call has a whole vector, they are its equal parts.
  Blocks blocks;
  std::optional<Blocks> received_blocks;
};

/// One rank as its script sees it, and the cursor that runs the script. Each action
/// makes steps ready at once, and awaiting its result waits for all the steps so far.
class Participant final : public Cursor {
 public:
  struct AllDone : std::suspend_always {
    Participant* self;

    [[nodiscard]] bool await_ready() const { return self->pending_ == 0; }
    void await_suspend(std::coroutine_handle<> script) const { self->suspended_ = script; }
  };

  enum class Order : bool { target_first, source_first };

  Participant(const Plan& plan, std::uint32_t own_rank)
      : rank(own_rank), size(static_cast<std::uint32_t>(plan.call.ranks)), plan_(&plan) {}

  // For scripts.

  const std::uint32_t rank;
  const std::uint32_t size;

  [[nodiscard]] const Call& call() const { return plan_->call; }
  [[nodiscard]] const Blocks& blocks() const { return plan_->blocks; }
  [[nodiscard]] std::uint32_t root() const { return static_cast<std::uint32_t>(call().root); }
  /// Room for all the blocks, or for this rank's, at the start of the buffer.
  [[nodiscard]] Range whole(Buffer buffer) const { return {buffer, 0, blocks().total()}; }
  [[nodiscard]] Range own(Buffer buffer) const { return {buffer, 0, blocks().count(rank)}; }
  /// Where an all-to-all puts what comes from that rank.
  [[nodiscard]] Range block_from(std::uint32_t source) const {
    const std::uint64_t each = blocks().count(rank);
    return plan_->received_blocks ? plan_->received_blocks->in(Buffer::output, source)
                                  : Range{Buffer::output, source * each, each};
  }
  /// Round the ring of ranks, by at most `size`.
  [[nodiscard]] std::uint32_t ahead(std::uint32_t distance) const {
    return rank + distance < size ? rank + distance : rank + distance - size;
  }
  [[nodiscard]] std::uint32_t behind(std::uint32_t distance) const {
    return ahead(size - distance);
  }

  AllDone send(std::uint32_t to, Range from) {
    return give({.kind = Step::Kind::send,
                 .peer = to,
                 .count = from.count,
                 .source = {from.buffer, from.offset}});
  }
  AllDone receive(std::uint32_t from, Range into) {
    return give({.kind = Step::Kind::receive,
                 .peer = from,
                 .count = into.count,
                 .target = {into.buffer, into.offset}});
  }
  AllDone exchange(std::uint32_t to, Range sent, std::uint32_t from, Range received) {
    send(to, sent);
    return receive(from, received);
  }
  AllDone copy(Range from, Range into) {
    return call().moves_data ? local(Step::Kind::copy, from, into, {}, {}) : all_done();
  }
  AllDone reduce(Range from, Range into, Order order = Order::source_first) {
    const Duration each = call().reduction_per_element;
    return call().moves_data || each.seconds > 0
               ? local(Step::Kind::reduce, from, into, order, each)
               : all_done();
  }
  /// Copies the input's blocks to scratch, from this rank's own onwards and round to the one
  /// before.
  AllDone rotate() {
    const Range later = blocks().in(Buffer::input, rank, size);
    copy(later, {Buffer::scratch, 0, later.count});
    return copy(blocks().in(Buffer::input, 0, rank), {Buffer::scratch, later.count, later.offset});
  }
  /// Copies such blocks to the output, in order.
  AllDone unrotate() {
    const Range later = blocks().in(Buffer::output, rank, size);
    copy({Buffer::scratch, 0, later.count}, later);
    return copy({Buffer::scratch, later.count, later.offset}, blocks().in(Buffer::output, 0, rank));
  }
  AllDone all_done() { return {{}, this}; }

  // For whoever runs it.

  void start(StepSink& ready) override { go_on(ready); }
  void complete(std::uint32_t /*id*/, StepSink& ready) override {
    if (--pending_ == 0) {
      go_on(ready);
    }
  }

 private:
  AllDone give(const Step& step) {
    ++pending_;
    sink_->take(step);
    return all_done();
  }

  AllDone local(Step::Kind kind, Range from, Range into, Order order, Duration each) {
    return give({.kind = kind,
                 .source_is_first = order == Order::source_first,
                 .count = from.count,
                 .time = static_cast<double>(from.count) * each,
                 .source = {from.buffer, from.offset},
                 .target = {into.buffer, into.offset}});
  }

  void go_on(StepSink& ready) {
    sink_ = &ready;
    while (pending_ == 0) {
      if (!suspended_) {
        if (std::cmp_equal(runs_, call().repeats)) {
          script_ = {};
          return;
        }
        ++runs_;
        script_ = plan_->script(*this);
        suspended_ = script_.handle();
      }
      std::exchange(suspended_, {}).resume();
    }
  }

  std::uint32_t pending_ = 0;
  std::uint32_t runs_ = 0;
  const Plan* plan_;
  StepSink* sink_ = nullptr;
  std::coroutine_handle<> suspended_;
  Script script_;
};

}  // namespace tickwise::collectives
