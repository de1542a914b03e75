#pragma once

#include <cstdint>
#include <functional>

#include "tickwise/kernel/detail/layout.hpp"

namespace tickwise::detail {

/// Divides the entities among at most `parts` partitions, and sets the layout's `partition_count`,
/// `places`, `lookahead` and group blocks. `placement`, if given, replaces the automatic choice.
void assign_partitions(Layout& layout, std::uint32_t parts,
                       const std::function<std::uint32_t(EntityId)>& placement);

}  // namespace tickwise::detail
