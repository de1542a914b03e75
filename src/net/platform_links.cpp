#include "net/platform_links.hpp"

#include <utility>

#include "core/require.hpp"

namespace tickwise::net {

LinkId PlatformLinks::add(std::string name, LinkSpec spec) {
  require_between(std::ssize(specs) + 1, 1, kMaxLinks, "the number of links");
  require_positive(spec.bandwidth.bits_per_second, "bandwidth");
  require_at_least(spec.latency.seconds, 0, "latency");
  specs.push_back(spec);
  names.push_back(std::move(name));
  ends.emplace_back();
  return {static_cast<std::uint32_t>(specs.size() - 1)};
}

Duplex PlatformLinks::add_cable(const std::string& name, LinkSpec spec, bool is_split,
                                std::optional<Ends> upwards) {
  if (!is_split) {
    const LinkId both = add(name, spec);
    return {both, both};
  }
  const Duplex cable{add(name + "_UP", spec), add(name + "_DOWN", spec)};
  if (upwards) {
    ends[cable.up.index] = upwards;
    ends[cable.down.index] = {upwards->to, upwards->from};
  }
  return cable;
}

}  // namespace tickwise::net
