#pragma once

#include <functional>
#include <memory>
#include <new>
#include <string>
#include <utility>
#include <vector>

#include "tickwise/kernel/context.hpp"
#include "tickwise/kernel/detail/partition.hpp"

namespace tickwise::detail {

/// Builds entities in place, so their type need not be movable, and delivers messages to them.
template <class Entity>
class TypedStore final : public EntityStore {
 public:
  using Factory = std::function<Entity(Context<Entity>&)>;

  explicit TypedStore(std::shared_ptr<const Factory> factory) : factory_(std::move(factory)) {}
  TypedStore(const TypedStore&) = delete;
  TypedStore& operator=(const TypedStore&) = delete;
  ~TypedStore() override { std::destroy_n(cells_.get(), built_); }

  std::vector<Handler> allocate(const GroupLayout& group, std::uint32_t count) override {
    cells_.reset(static_cast<Cell*>(::operator new(count * sizeof(Cell), kAlignment)));
    return handlers(group, typename Entity::Inbox{});
  }

  void build_next(Partition& partition, const GroupLayout& group, EntityId id) override {
    Context<Entity> context(partition, group, id, built_);
    ::new (static_cast<void*>(cells_.get() + built_)) Cell{id, (*factory_)(context)};
    ++built_;
  }

  [[nodiscard]] EntityId id(std::uint32_t slot) const override { return cells_.get()[slot].id; }
  [[nodiscard]] void* entity(std::uint32_t slot) override { return &cells_.get()[slot].entity; }

  [[nodiscard]] std::string waiting_for([[maybe_unused]] std::uint32_t slot) const override {
    if constexpr (requires(const Entity& entity) { entity.waiting_for(); }) {
      return cells_.get()[slot].entity.waiting_for();
    } else {
      return {};
    }
  }

 private:
  struct Cell {
    EntityId id;
    Entity entity;
  };

  static constexpr std::align_val_t kAlignment{std::max(alignof(Cell), lockfree::kCacheSeparation)};
  struct FreeCells {
    void operator()(Cell* cells) const { ::operator delete(cells, kAlignment); }
  };

  template <Message M>
  static void deliver(Partition& partition, const Handler& handler, std::uint32_t slot,
                      const Event& event) {
    Cell& cell = reinterpret_cast<Cell*>(handler.cells)[slot];
    Context<Entity> context(partition, *handler.group, cell.id, slot);
    cell.entity.receive(context, event.message<M>());
  }

  template <Message... Ms>
  std::vector<Handler> handlers(const GroupLayout& group, Messages<Ms...> /*inbox*/) {
    return {Handler{.call = &deliver<Ms>,
                    .cells = reinterpret_cast<std::byte*>(cells_.get()),
                    .group = &group,
                    .inbox = group.inbox(Messages<Ms...>::template kIndexOf<Ms>),
                    .cell_size = sizeof(Cell)}...};
  }

  std::shared_ptr<const Factory> factory_;
  std::unique_ptr<Cell, FreeCells> cells_;
  std::uint32_t built_ = 0;
};

}  // namespace tickwise::detail
