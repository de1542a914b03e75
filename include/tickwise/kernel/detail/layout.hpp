#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <typeinfo>
#include <vector>

#include "tickwise/core/random.hpp"
#include "tickwise/core/time.hpp"
#include "tickwise/kernel/detail/event.hpp"

namespace tickwise::detail {

class EntityStore;

/// The sender of injected events. Being the lowest id, it goes first at a tick.
inline constexpr EntityId kHost{0};

/// The description of a family of entities of one type.
struct GroupLayout {
  std::string name;
  std::uint32_t size = 0;
  std::uint32_t number = 0;  ///< its position among the groups
  std::uint32_t first_id = 0;
  Port first_port = 0;
  Port ports_per_message = 0;  ///< `size`, rounded up to whole pages
  Duration declared_delay = Duration::infinite();
  Ticks minimum_delay = Ticks::never();  ///< `declared_delay`, once the tick is fixed
  bool calls_host = false;
  /// If not zero, partition p holds the members from p * `block`, and `Layout::places` is not read.
  std::uint32_t block = 0;
  std::function<std::unique_ptr<EntityStore>()> make_store;

  [[nodiscard]] EntityId id(std::uint32_t index) const { return EntityId{first_id + index}; }
  [[nodiscard]] std::uint32_t index(EntityId id) const {
    return static_cast<std::uint32_t>(id) - first_id;
  }
  /// The port of slot 0 for the message type at `position` of the inbox.
  [[nodiscard]] Port inbox(std::uint32_t position) const {
    return first_port + (position * ports_per_message);
  }
};

/// One entity's inbox for one message type, in any partition.
struct Destination {
  const GroupLayout* group = nullptr;
  std::uint32_t index = 0;
  Port inbox = 0;
};

struct LinkLayout {
  EntityId from{};
  Destination to;
  const std::type_info* message = nullptr;
  Duration delay;
};

/// Where an entity lives: its partition, and its position among its group's members there.
struct Place {
  std::uint32_t partition = 0;
  std::uint32_t slot = 0;
};

/// The description of a whole simulation. Once it runs, all partitions share it, read-only.
struct Layout {
  Seed seed;
  Timebase timebase;
  std::deque<GroupLayout> groups;
  std::vector<LinkLayout> links;  ///< sorted by sender once the simulation starts
  std::uint32_t id_count = 1;     ///< of the entities and the host
  Port port_count = 0;

  std::uint32_t partition_count = 1;
  std::vector<Place> places;  ///< by entity id
  /// The least delay of any message between partitions.
  Ticks lookahead = Ticks::never();

  [[nodiscard]] Place place(const GroupLayout& group, std::uint32_t index) const {
    if (partition_count == 1) {
      return {0, index};
    }
    if (group.block != 0) {
      return {index / group.block, index % group.block};
    }
    return places[group.first_id + index];
  }

  /// An id above those of the entities.
  [[nodiscard]] EntityId last_sender() const { return EntityId{id_count}; }
  [[nodiscard]] const GroupLayout& group_of(EntityId id) const;
  /// Such as "switch[3]", or just "switch" in a group of one.
  [[nodiscard]] std::string name_of(EntityId id) const;
  [[nodiscard]] std::span<const LinkLayout> links_from(EntityId id) const;
};

}  // namespace tickwise::detail
