#include "tickwise/kernel/detail/layout.hpp"

#include <algorithm>
#include <iterator>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "tickwise/kernel/address.hpp"

namespace tickwise::detail {

const GroupLayout& Layout::group_of(EntityId id) const {
  return *std::prev(
      std::ranges::upper_bound(groups, static_cast<std::uint32_t>(id), {}, &GroupLayout::first_id));
}

std::string Layout::name_of(EntityId id) const {
  const GroupLayout& group = group_of(id);
  return group.size == 1 ? group.name : formatted("{}[{}]", group.name, group.index(id));
}

std::span<const LinkLayout> Layout::links_from(EntityId id) const {
  return std::ranges::equal_range(links, id, {}, &LinkLayout::from);
}

void throw_no_such_member(const GroupLayout& group, std::uint64_t index) {
  refuse(R"(group "{}" has {} entities, so index {} is out of range)", group.name, group.size,
         index);
}

}  // namespace tickwise::detail
