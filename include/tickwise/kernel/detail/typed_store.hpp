#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "tickwise/kernel/context.hpp"
#include "tickwise/kernel/detail/memory_block.hpp"
#include "tickwise/kernel/detail/partition.hpp"

namespace tickwise::detail {

/// Builds entities in place, so their type need not be movable, and delivers messages to them.
template <class Entity>
class TypedStore final : public EntityStore {
 public:
  explicit TypedStore(std::shared_ptr<const Factory<Entity>> factory)
      : factory_(std::move(factory)) {}
  TypedStore(const TypedStore&) = delete;
  TypedStore& operator=(const TypedStore&) = delete;
  ~TypedStore() override {
    if constexpr (requires(Entity& entity) { entity.shut_down(); }) {
      std::for_each_n(cells(), built_, [](Cell& cell) { cell.entity.shut_down(); });
    }
    std::destroy_n(cells(), built_);
  }

  std::vector<Handler> allocate(const GroupLayout& group, std::uint32_t count) override {
    memory_ = MemoryBlock(count * sizeof(Cell), alignof(Cell));
    return handlers(group, typename Entity::Inbox{});
  }

  void build_next(Partition& partition, const GroupLayout& group, EntityId id) override {
    Context<Entity> context(partition, group, id, built_);
    ::new (static_cast<void*>(cells() + built_)) Cell{id, (*factory_)(context)};
    ++built_;
  }

  [[nodiscard]] EntityId id(std::uint32_t slot) const override { return cells()[slot].id; }
  [[nodiscard]] void* entity(std::uint32_t slot) override { return &cells()[slot].entity; }

  [[nodiscard]] std::string waiting_for([[maybe_unused]] std::uint32_t slot) const override {
    if constexpr (requires(const Entity& entity) { entity.waiting_for(); }) {
      return cells()[slot].entity.waiting_for();
    } else {
      return {};
    }
  }

 private:
  struct Cell {
    EntityId id;
    Entity entity;
  };

  [[nodiscard]] Cell* cells() const { return memory_.as<Cell>(); }

  template <Message M>
  static void deliver(Partition& partition, const Handler& handler, std::uint32_t slot,
                      const Event& event) {
    Cell& cell = reinterpret_cast<Cell*>(handler.cells)[slot];
    Context<Entity> context(partition, *handler.group, cell.id, slot);
    cell.entity.receive(context, event.message<M>());
  }

  template <Message M>
  static Handler::Prefetch prefetcher() {
    if constexpr (requires(const Entity& entity, M message) { entity.prefetch_for(message); }) {
      return [](const std::byte* cell, const Event& event) {
        reinterpret_cast<const Cell*>(cell)->entity.prefetch_for(event.message<M>());
      };
    } else {
      return nullptr;
    }
  }

  template <Message... Ms>
  std::vector<Handler> handlers(const GroupLayout& group, Messages<Ms...> /*inbox*/) {
    return {Handler{.call = &deliver<Ms>,
                    .prefetch = prefetcher<Ms>(),
                    .cells = memory_.as<std::byte>(),
                    .group = &group,
                    .inbox = group.inbox(Messages<Ms...>::template kIndexOf<Ms>),
                    .cell_size = sizeof(Cell)}...};
  }

  std::shared_ptr<const Factory<Entity>> factory_;
  MemoryBlock memory_;
  std::uint32_t built_ = 0;
};

}  // namespace tickwise::detail
