#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "tickwise/core/random.hpp"
#include "tickwise/core/time.hpp"
#include "tickwise/kernel/address.hpp"
#include "tickwise/kernel/detail/partition.hpp"

namespace tickwise {

/// An entity's view of the simulation. Use it only while the entity is built or receives a message.
class EntityContext {
 public:
  EntityContext(detail::Partition& partition, const detail::GroupLayout& group, EntityId id,
                std::uint32_t slot)
      : partition_(&partition), group_(&group), id_(id), slot_(slot) {}

  [[nodiscard]] Ticks now() const { return partition_->now(); }
  [[nodiscard]] const Timebase& timebase() const { return partition_->layout().timebase; }
  [[nodiscard]] EntityId id() const { return id_; }
  /// The entity's position in its group.
  [[nodiscard]] std::uint32_t index() const { return group_->index(id_); }
  [[nodiscard]] std::string name() const { return partition_->layout().name_of(id_); }

  /// The start of the stream that this entity's name and `purpose` select. Keep it as a member.
  [[nodiscard]] RandomStream stream(std::string_view purpose = {}) const;

  /// The links for `M` that start at this entity, in the order they were connected.
  template <Message M>
  [[nodiscard]] std::vector<Link<M>> links() const {
    const detail::Layout& layout = partition_->layout();
    std::vector<Link<M>> found;
    for (const detail::LinkLayout& link : layout.links_from(id_)) {
      if (*link.message == typeid(M)) {
        const detail::Place place = layout.place(*link.to.group, link.to.index);
        found.emplace_back(timebase().round(link.delay), place.partition,
                           link.to.inbox + place.slot);
      }
    }
    return found;
  }

  /// The one link for `M` that starts at this entity.
  template <Message M>
  [[nodiscard]] Link<M> link() const {
    const std::vector<Link<M>> found = links<M>();
    if (found.size() != 1) {
      throw_not_one_link(found.size());
    }
    return found.front();
  }

  /// The message arrives after `wait` and then the link's delay.
  template <Message M>
  void send(const Link<M>& link, const M& message, Ticks wait = {}) {
    partition_->post(link.partition_, total_delay(link.delay_, wait), id_, link.port_, message);
  }

  template <Message M>
  void send(const Link<M>& link, const M& message, Parcel parcel, Ticks wait = {}) {
    const Ticks delay = total_delay(link.delay_, wait);
    const auto port = partition_->seal(link.partition_, delay, link.port_, std::move(parcel));
    partition_->post(link.partition_, delay, id_, port, message);
  }

  /// Sends without a link. `delay` must be at least the `minimum_delay` of this entity's group.
  template <Message M>
  void send(std::type_identity_t<Address<M>> to, const M& message, Ticks delay) {
    const detail::Place place = reach(to.destination, delay);
    partition_->post(place.partition, delay, id_, to.destination.inbox + place.slot, message);
  }

  template <Message M>
  void send(std::type_identity_t<Address<M>> to, const M& message, Parcel parcel, Ticks delay) {
    const detail::Place place = reach(to.destination, delay);
    send(Link<M>(delay, place.partition, to.destination.inbox + place.slot), message,
         std::move(parcel));
  }

  /// The parcel that came with the message being received; empty if there was none.
  Parcel take_parcel() { return partition_->take_parcel(); }

  /// Stops one of this entity's timers. Returns false if it had fired or was already cancelled.
  bool cancel(const Timer& timer);

  /// Has the thread that runs the simulation call `callback` when the current tick is over.
  /// The entity's group must declare `calls_host`.
  void call_host(std::function<void()> callback);
  /// Pauses the run as soon as the current event is over. It also needs `calls_host`.
  void pause_run();
  /// The time of the simulation's next event. It also needs `calls_host`.
  [[nodiscard]] Ticks peek();

 protected:
  [[nodiscard]] detail::Partition& partition() const { return *partition_; }
  [[nodiscard]] const detail::GroupLayout& group_layout() const { return *group_; }
  [[nodiscard]] std::uint32_t slot() const { return slot_; }

 private:
  void require_calls_host() const;

  [[nodiscard]] Ticks total_delay(Ticks link_delay, Ticks wait) const {
    // As an unsigned number, a negative wait is also too large.
    if (static_cast<std::uint64_t>(wait.count) >=
        static_cast<std::uint64_t>((Ticks::never() - link_delay).count)) [[unlikely]] {
      return endless_delay(timebase(), link_delay, wait);
    }
    return link_delay + wait;
  }

  [[nodiscard]] detail::Place reach(const detail::Destination& to, Ticks delay) const {
    if (delay < group_->minimum_delay) [[unlikely]] {
      throw_too_soon(timebase(), *group_, delay);
    }
    return partition_->layout().place(*to.group, to.index);
  }

  // These are static so that a context whose handler is inlined can live in registers.
  static Ticks endless_delay(const Timebase& timebase, Ticks link_delay, Ticks wait);
  [[noreturn]] static void throw_too_soon(const Timebase& timebase,
                                          const detail::GroupLayout& group, Ticks delay);
  [[noreturn]] static void throw_not_one_link(std::size_t count);

  detail::Partition* partition_;
  const detail::GroupLayout* group_;
  EntityId id_;
  std::uint32_t slot_;
};

/// The context of an entity of type `Entity`, which adds messages to itself.
template <class Entity>
class Context : public EntityContext {
 public:
  using EntityContext::EntityContext;

  /// The context of a derived entity, whose inbox starts with that of `Entity`.
  template <std::derived_from<Entity> Derived>
  explicit Context(const Context<Derived>& derived) : EntityContext(derived) {
    static_assert(
        []<class... Ms>(Messages<Ms...>) {
          return ((Derived::Inbox::template kIndexOf<Ms> == Entity::Inbox::template kIndexOf<Ms>) &&
                  ...);
        }(typename Entity::Inbox{}),
        "extend the base's Inbox with Inbox::With");
  }

  /// The group that this entity belongs to.
  [[nodiscard]] Group<Entity> group() const { return Group<Entity>(group_layout()); }

  template <Message M>
  [[gnu::always_inline]] void schedule(const M& message, Ticks delay) {
    partition().post(partition().number(), delay, id(), own_port<M>(), message);
  }

  template <Message M>
  void schedule(const M& message, Duration delay) {
    schedule(message, timebase().delay(delay));
  }

  /// Like `schedule`, but at its tick it comes after the delayed events of every sender.
  template <Message M>
  [[gnu::always_inline]] void schedule_last(const M& message, Ticks delay) {
    partition().post(partition().number(), delay, partition().layout().last_sender(), own_port<M>(),
                     message);
  }

  /// Moves the clock by `delay` if nothing else can happen until then, and returns whether it did.
  /// Otherwise schedule a message: a model must do the same either way.
  [[gnu::always_inline]] bool leap(Ticks delay) { return partition().leap(delay); }

  /// The delayed event about `distance` events away, if it is known and is an `M` for this entity.
  /// It depends on the partition, so use it only to prefetch.
  template <Message M>
  [[nodiscard]] std::optional<M> upcoming(std::ptrdiff_t distance) const {
    const detail::Event* const event = partition().upcoming(distance);
    if (event == nullptr || event->port != own_port<M>()) {
      return std::nullopt;
    }
    return event->message<M>();
  }

  /// The message arrives at this tick, before any event that is not urgent.
  template <Message M>
  void schedule_urgent(const M& message) {
    partition().post_urgent(id(), own_port<M>(), message);
  }

  /// Like `schedule`, but it can be cancelled.
  template <Message M>
  [[nodiscard]] Timer start_timer(const M& message, Ticks delay) {
    const Timer timer = partition().seal_timer(id(), delay, own_port<M>());
    partition().post(partition().number(), delay, id(), timer.envelope, message);
    return timer;
  }

 private:
  template <Message M>
  [[nodiscard]] detail::Port own_port() const {
    static_assert(Receives<Entity, M>, "list this message type in the entity's Inbox");
    return group_layout().inbox(Entity::Inbox::template kIndexOf<M>) + slot();
  }
};

/// Builds one entity. It may schedule and send the entity's first messages.
template <class Entity>
using Factory = std::function<Entity(Context<Entity>&)>;

}  // namespace tickwise
