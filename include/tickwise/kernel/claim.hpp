#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <string>

#include "tickwise/kernel/detail/resource_rules.hpp"
#include "tickwise/kernel/event.hpp"

namespace tickwise {

inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

class BasicResource;
class Request;

namespace detail {

/// A base of its own, so that these bytes go in the padding of `Waitable`. Every suspended process
/// may hold a claim.
class ClaimFlags : public Waitable {
 public:
  const Side side;

 protected:
  ClaimFlags(Scheduler& scheduler, Side its_side) : Waitable(scheduler), side(its_side) {}
  ~ClaimFlags() = default;

  bool preempts_ = false;
  bool was_preempted_ = false;
};

}  // namespace detail

/// A request, a put or a get. It joins its queue when it is made, and leaves when it is destroyed.
// NOLINTNEXTLINE(misc-multiple-inheritance): the second base is only its link in a queue
class Claim : public detail::ClaimFlags, public detail::ListNode {
 public:
  /// Leaves the queue, if it still waits.
  void cancel() {
    if (!triggered() && resource_ != nullptr) [[unlikely]] {
      withdraw();
    }
  }

  [[nodiscard]] std::string describe() const override;

  const Ticks since;

 protected:
  Claim(BasicResource& resource, Side its_side);
  [[gnu::always_inline]] ~Claim() { cancel(); }

  /// Null once the claim has been withdrawn or the resource destroyed.
  [[nodiscard]] BasicResource* resource() const { return resource_; }

 private:
  friend class BasicResource;

  void withdraw();

  BasicResource* resource_;
};

namespace detail {

/// Claims in the order of their priority, and then of their arrival.
class ClaimQueue {
 public:
  using Cursor = ListNode*;

  [[nodiscard]] std::size_t size() const { return size_; }
  Cursor first() { return &list_.next(); }
  static Cursor after(Cursor cursor) { return &cursor->next(); }
  Claim* at(Cursor cursor) { return cursor == &list_ ? nullptr : static_cast<Claim*>(cursor); }

  void push_back(Claim& claim);
  /// Once one claim has come this way, all must, and all must be requests.
  void insert_by_priority(Request& request);
  Cursor erase(Cursor cursor, Claim& claim);
  bool remove(Claim& claim);

 private:
  ListNode list_;
  std::size_t size_ = 0;
  std::map<double, Request*> last_of_priority_;
};

}  // namespace detail

/// What resources, stores and containers share: queues, a capacity and statistics.
class BasicResource {
 public:
  BasicResource(const BasicResource&) = delete;
  BasicResource& operator=(const BasicResource&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] double capacity() const { return capacity_; }
  /// Zero is allowed. Lowering it takes nothing away from those who hold it.
  void set_capacity(double capacity);

  [[nodiscard]] std::size_t queue_length(Side side = Side::get) const {
    return queues_[side].size();
  }
  [[nodiscard]] ResourceStatistics stats() const { return queues_.monitor.until(now()); }
  /// Ends the warm-up now.
  void reset_stats() { queues_.monitor.restart(now()); }

 protected:
  BasicResource(Scheduler& scheduler, std::string name, double capacity);
  ~BasicResource();

  /// Completes a new claim that needed no queue.
  [[gnu::always_inline]] void serve_at_once(Claim& claim, Side side) {
    claim.trigger_unwatched();
    queues_.monitor.count_served(side, claim.since, claim.since);
    if (queue_length(side == Side::get ? Side::put : Side::get) > 0) {
      settle();
    }
  }

  /// Puts a new claim that cannot be served yet at the back of its queue.
  void enqueue(Claim& claim);
  /// Serves claims until no more can be.
  void settle();
  /// Cuts a claim loose, for a resource that it may outlive.
  static void disown(Claim& claim) { claim.resource_ = nullptr; }

  [[nodiscard]] Ticks now() const { return scheduler_->ticks(); }
  [[nodiscard]] detail::ClaimQueue& queue(Side side) { return queues_[side]; }
  [[nodiscard]] ResourceMonitor& monitor() { return queues_.monitor; }

 private:
  friend class Claim;

  /// Does what the claim asks, if it can be done now.
  virtual detail::Verdict offer(Claim& claim) = 0;
  /// Called for each claim that `offer` has served, once it has left its queue.
  virtual void on_served(Claim& /*claim*/) {}
  /// The claim that left may have held up those behind it.
  virtual void on_withdrawn() { settle(); }
  [[nodiscard]] virtual const char* verb(Side side) const;

  Scheduler* scheduler_;
  double capacity_ = 0;
  detail::Queues<detail::ClaimQueue> queues_;
  std::string name_;
};

inline Claim::Claim(BasicResource& resource, Side its_side)
    : ClaimFlags(*resource.scheduler_, its_side), since(resource.now()), resource_(&resource) {}

}  // namespace tickwise
