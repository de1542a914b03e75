#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace tickwise {

/// Entities are numbered in the order they were added. At one tick, lower senders go first.
enum class EntityId : std::uint32_t {};

inline constexpr std::size_t kMaxMessageSize = 32;

/// A message is a small plain value, held inside its event. Anything larger travels as a `Parcel`.
template <class M>
concept Message = std::is_trivially_copyable_v<M> && sizeof(M) <= kMaxMessageSize;

/// Owned bytes that move with a message.
using Parcel = std::vector<std::byte>;

/// Lists what an entity type receives: `using Inbox = Messages<Ping, Pong>;`.
template <Message... Ms>
struct Messages {
  static constexpr std::uint32_t kCount = sizeof...(Ms);

  template <Message... More>
  using With = Messages<Ms..., More...>;

  /// The position of `M` in the list, or `kCount` if it is not there.
  template <class M>
  static constexpr std::uint32_t kIndexOf = [] {
    std::uint32_t index = 0;
    static_cast<void>(((!std::same_as<M, Ms> && ++index > 0) && ...));
    return index;
  }();
};

template <class Entity, class M>
concept Receives = Entity::Inbox::template kIndexOf<M> < Entity::Inbox::kCount;

}  // namespace tickwise
