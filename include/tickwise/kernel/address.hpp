#pragma once

#include <cstdint>

#include "tickwise/kernel/detail/layout.hpp"
#include "tickwise/kernel/message.hpp"

namespace tickwise {

namespace detail {
[[noreturn]] void throw_no_such_member(const GroupLayout& group, std::uint64_t index);
}

/// Where messages of type `M` can be sent, whatever the receiver's type.
template <Message M>
struct Address {
  detail::Destination destination;

  [[nodiscard]] EntityId id() const { return destination.group->id(destination.index); }
};

/// Names one entity. It converts to its id, and to an address for each message that it receives.
template <class Entity>
struct EntityRef {
  const detail::GroupLayout* group = nullptr;
  std::uint32_t index = 0;

  // NOLINTBEGIN(*-explicit-*): a reference stands wherever an id or an address is wanted.
  operator EntityId() const { return group->id(index); }

  template <Message M>
    requires Receives<Entity, M>
  operator Address<M>() const {
    return {{group, index, group->inbox(Entity::Inbox::template kIndexOf<M>)}};
  }
  // NOLINTEND(*-explicit-*)
};

/// A family of entities of one type. Like the other handles, it lasts as long as its simulation.
template <class Entity>
class Group {
 public:
  Group() = default;
  explicit Group(const detail::GroupLayout& layout) : layout_(&layout) {}

  [[nodiscard]] std::uint32_t size() const { return layout_->size; }

  EntityRef<Entity> operator[](std::uint64_t index) const {
    if (index >= size()) [[unlikely]] {
      detail::throw_no_such_member(*layout_, index);
    }
    return {layout_, static_cast<std::uint32_t>(index)};
  }

 private:
  const detail::GroupLayout* layout_ = nullptr;
};

/// The sending end of a link, for the use of the entity that it starts at.
template <Message M>
class Link {
 public:
  Link(Ticks delay, std::uint32_t partition, detail::Port port)
      : delay_(delay), partition_(partition), port_(port) {}

  [[nodiscard]] Ticks delay() const { return delay_; }

 private:
  friend class EntityContext;

  Ticks delay_;
  std::uint32_t partition_;
  detail::Port port_;
};

/// Names a timer, so that its owner can cancel it. The default names none.
struct Timer {
  EntityId owner{};
  std::uint32_t envelope = 0;
  std::uint64_t serial = 0;
};

}  // namespace tickwise
