#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <span>
#include <vector>

#include "net/cohorts.hpp"
#include "net/crossings.hpp"
#include "net/indexed_heap.hpp"

namespace tickwise::net {

/// Flows that share resources by max-min fairness. Capacities and rates are in bytes a tick.
///
/// Each flow is *held* by one resource on its route, and moves at that one's *level*. At the others
/// it is a *guest*. The rates are max-min fair exactly when no resource is overloaded, and each one
/// that holds flows is full and has no faster guest. A change upsets that at a few resources. They
/// are repaired from the lowest level up, as in progressive filling, and upset others in turn.
class FairShares {
 public:
  using Route = boost::container::small_vector<std::uint32_t, 8>;

  explicit FairShares(std::span<const double> capacities);

  // Changes, at `time()`. Settle them before the time moves on.

  /// The caller numbers the flows, from 0 up. A resource that is listed twice is used twice. `cap`
  /// may be infinite if the route is not empty.
  void add(std::uint32_t flow, const Route& route, double cap, double bytes);
  void remove(std::uint32_t flow);
  /// Gives a flow more to send, after what it has.
  void extend(std::uint32_t flow, double bytes);
  void set_capacity(std::uint32_t resource, double capacity);

  /// Whether there are flows whose rates may be out of date.
  [[nodiscard]] bool is_upset() const { return !newcomers_.empty() || !upset_.empty(); }
  /// Finds the rates that hold from the time of the changes.
  void settle();
  void set_time(Ticks now) { now_ = now; }
  [[nodiscard]] Ticks time() const { return now_; }

  [[nodiscard]] double rate(std::uint32_t flow) const { return hot_[flows_[flow].holder].level; }
  [[nodiscard]] double remaining(std::uint32_t flow, Ticks now) const;
  [[nodiscard]] Ticks next_finish() const { return cohorts_.next_finish(); }
  [[nodiscard]] std::uint32_t next_to_finish() const { return cohorts_.next_to_finish(); }

 private:
  static constexpr std::uint32_t kNone = IndexedHeap<double>::kAbsent;

  /// What a change of level touches at each resource that the flows cross.
  struct alignas(32) Hot {
    double spare = 0;          ///< capacity less load
    double upset_below = 0;    ///< less spare than this calls for `upset`
    double fastest_guest = 0;  ///< or more
    double level = 0;
  };

  struct Resource {
    double capacity = 0;
    std::uint32_t held = 0;       ///< crossings by its own flows
    std::uint32_t crossings = 0;  ///< by all flows
    std::uint32_t newcomers = 0;  ///< by flows that nothing holds yet
    std::uint32_t sleeps_under = kNone;
    std::uint8_t new_levels = 0;  ///< a count that wraps round
    bool has_changed = false;
    /// Resources that only its flows cross, by the level that would fill each. They are left out of
    /// `crossings_`, so that a new level for an incast does not visit every sender's link.
    IndexedHeap<double> sleepers{};
  };

  struct Flow {
    Route route;
    std::uint32_t holder = kNone;
    double bytes = 0;  ///< until it has a holder
  };

  struct Guests {
    double level;
    std::uint32_t holder;
    std::uint32_t count;
  };

  std::uint32_t resource_for_cap(double cap);
  void admit_newcomers();
  void attach(std::uint32_t flow, std::uint32_t holder, double bytes);
  void detach(std::uint32_t flow);
  void upset(std::uint32_t resource);
  void rest(std::uint32_t resource);
  void repair(std::uint32_t resource);
  double level_with_guests(std::uint32_t resource);
  void set_level(std::uint32_t resource, double level);
  void take_over(std::uint32_t resource, const Guests& guests);
  void put_to_sleep(std::uint32_t holder);
  void wake(std::uint32_t resource);
  void note_change(std::uint32_t resource);

  std::vector<Hot> hot_;
  std::vector<Resource> resources_;  ///< the links, and then the caps
  std::size_t link_count_;
  std::vector<std::uint32_t> free_caps_;
  std::vector<Flow> flows_;
  Crossings crossings_;
  Cohorts cohorts_;
  Ticks now_;

  std::vector<std::uint32_t> newcomers_;
  /// By the lowest level at which each can differ from how it stands.
  IndexedHeap<double> upset_;
  IndexedHeap<double>::Positions upset_positions_;
  IndexedHeap<double>::Positions sleeper_positions_;
  std::vector<std::uint32_t> changed_;
  // Scratch space.
  std::vector<Guests> too_fast_;
  std::vector<std::uint32_t> touched_;
  std::vector<std::uint32_t> moving_;
};

}  // namespace tickwise::net
