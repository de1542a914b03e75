#include "tickwise/net/congestion_control.hpp"

#include <array>
#include <string>

#include "core/formatted.hpp"
#include "core/require.hpp"
#include "tickwise/net/dctcp.hpp"
#include "tickwise/net/newreno.hpp"

namespace tickwise::net {
namespace {

struct NamedTransport {
  std::string_view name;
  std::unique_ptr<CongestionControl> (*make)(const ConnectionInfo&);
};

constexpr auto kTransports = std::to_array<NamedTransport>({
    {"newreno", make_control<NewReno>},
    {"dctcp", make_control<Dctcp>},
});

}  // namespace

CongestionControlFactory transport_named(std::string_view name) {
  std::string known;
  for (const NamedTransport& transport : kTransports) {
    if (transport.name == name) {
      return transport.make;
    }
    known += formatted(R"({}"{}")", known.empty() ? "" : ", ", transport.name);
  }
  refuse(R"(transport must be one of {}, or "lossless" for none, got "{}")", known, name);
}

}  // namespace tickwise::net
