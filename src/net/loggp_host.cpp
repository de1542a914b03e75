#include "net/loggp_host.hpp"

#include <algorithm>

#include "core/require.hpp"

namespace tickwise::net {

void LogGPHost::receive(Self& context, const Send& send) {
  if (!clients_.needs_network(context, send)) {
    return;
  }
  if (send.size > state_->largest_message) {
    refuse("a message has {} bytes, but the network was promised at most {}", send.size.count,
           state_->largest_message.count);
  }
  require_host(send.channel.destination, context.group().size(), "the destination");
  outgoing_.push({context.now(), send, costs_->streaming(send.size, take_rate_cap(context))});
  serve(context);
}

void LogGPHost::receive(Self& context, const Arrival& arrival) {
  const Channel channel{arrival.source, {context.index()}, arrival.channel_number, arrival.client};
  incoming_.push(
      {context.now() - costs_->flight(), {channel, arrival.size, arrival.id}, arrival.streaming});
  serve(context);
}

void LogGPHost::receive(Self& context, const Taken& taken) {
  const Send& send = taken.send;
  clients_.tell(context, Notice::Kind::released, send.channel, send.id, send.size);
}

void LogGPHost::serve(Self& context) {
  NicClocks& nic = state_->nics[context.index()];
  const Ticks now = context.now();
  for (;;) {
    const Ticks out = outgoing_.empty() ? Ticks::never() : std::max({now, cpu_, nic.sending});
    const Ticks in = incoming_.empty() ? Ticks::never() : std::max({now, cpu_, nic.receiving});
    if (const Ticks next = std::min(out, in); next > now) {
      if (next != Ticks::never() && (wake_time_ <= now || next < wake_time_)) {
        wake_time_ = next;
        context.schedule_last(Wake{}, next - now);
      }
      return;
    }
    if (out < in || (out == in && outgoing_.front().since <= incoming_.front().since)) {
      begin_sending(context, nic);
    } else {
      begin_receiving(context, nic);
    }
  }
}

void LogGPHost::begin_sending(Self& context, NicClocks& nic) {
  const auto& [since, send, streaming] = outgoing_.pop();
  const Channel& channel = send.channel;
  costs_->send(context.now(), send.size, streaming, cpu_, nic);
  context.send(
      context.group()[channel.destination.index],
      Arrival{channel.source, channel.number, send.id, channel.client, send.size, streaming},
      costs_->flight());
  if (costs_->is_eager(send.size)) {
    clients_.tell(context, Notice::Kind::released, channel, send.id, send.size,
                  cpu_ - context.now());
  }
}

void LogGPHost::begin_receiving(Self& context, NicClocks& nic) {
  const auto& [since, send, streaming] = incoming_.pop();
  costs_->receive(context.now(), send.size, streaming, cpu_, nic);
  clients_.tell(context, Notice::Kind::delivered, send.channel, send.id, send.size,
                cpu_ - context.now());
  if (!costs_->is_eager(send.size)) {
    context.send(context.group()[send.channel.source.index], Taken{send}, Ticks{});
  }
}

}  // namespace tickwise::net
