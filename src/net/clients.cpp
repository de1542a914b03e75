#include "net/clients.hpp"

#include "core/formatted.hpp"
#include "core/require.hpp"

namespace tickwise::net {

void Clients::refuse_stray(const Channel& channel) const {
  refuse(
      "a message from host {} and client {} was handed to {}, which has {} clients",
      channel.source.index, static_cast<int>(channel.client),
      hosts_ == 1 ? formatted("host {}", first_.index) : formatted("a network of {} hosts", hosts_),
      links_.size() / hosts_);
}

}  // namespace tickwise::net
