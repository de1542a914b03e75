#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace tickwise::queueing {

/// Long work calls this often. It throws if the work is to stop.
using Poll = std::function<void()>;

/// Runs `task` for 0 to `count` - 1, on all cores by default. `poll` is called on the caller's
/// thread about every 20 ms. Of several errors, that of the lowest number comes out.
void run_in_parallel(std::size_t count, std::optional<int> threads,
                     const std::function<void(std::size_t, const Poll&)>& task, const Poll& poll);

/// Passes a call on to `poll` only if 20 ms have gone by.
Poll throttled(Poll poll);

}  // namespace tickwise::queueing
