#include "net/fluid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tickwise::net {
namespace {

double bytes_per_tick(Rate rate, const Timebase& timebase) {
  return rate.bytes_per_second() / timebase.ticks_per_second();
}

std::vector<double> capacities(const Topology& topology, const Timebase& timebase) {
  std::vector<double> all;
  all.reserve(topology.links().size());
  for (const LinkSpec& link : topology.links()) {
    all.push_back(bytes_per_tick(link.bandwidth, timebase));
  }
  return all;
}

}  // namespace

Fluid::Fluid(const EntityContext& context, const Topology& topology,
             std::shared_ptr<const Steering> steering)
    : topology_(topology),
      steering_(std::move(steering)),
      clients_(context, {0}, topology.host_count()),
      shares_(capacities(topology, context.timebase())),
      carried_(topology.links().size()) {}

void Fluid::catch_up(Ticks now) {
  if (shares_.time() < now) {
    shares_.settle();
    shares_.set_time(now);
  }
}

void Fluid::wake_at(Self& context, Ticks time) {
  if (time < wake_time_) {
    if (wake_time_ != Ticks::never()) {
      context.cancel(timer_);
    }
    wake_time_ = time;
    timer_ = context.start_timer(Wake{}, time - context.now());
  }
}

/// The rates are found a tick later, and backdated, so that one solution serves a whole tick.
void Fluid::wake_to_settle(Self& context) {
  if (shares_.is_upset()) {
    wake_at(context, context.now() + Ticks{1});
  }
}

void Fluid::receive(Self& context, const Send& send) {
  clients_.check(send.channel);
  catch_up(context.now());
  const auto [number, is_new] = connections_.open(send.channel);
  Connection& connection = connections_[number];
  if (is_new && !choose_route(context, connection)) {
    connections_.close(number);
    clients_.tell(context, Notice::Kind::failed, send.channel, send.id, send.size);
    return;
  }
  const Ticks ready = context.timebase().later(context.now(), connection.latency);
  connection.messages.push({ready, send.size, send.id, take_rate_cap(context)});
  if (is_new) {
    begin_next(context, number);
    wake_to_settle(context);
  }
}

bool Fluid::choose_route(const Self& context, Connection& connection) {
  if (!steering_->usual_route(connection.channel, connection.route)) {
    return false;
  }
  connection.is_off_course = !steering_->is_whole(connection.route);
  if (connection.is_off_course) {
    steering_->working_route(connection.channel, connection.route);
  }
  Duration latency;
  for (const LinkId link : connection.route) {
    latency = latency + topology_.link(link).latency;
  }
  connection.latency = context.timebase().constant(latency, "the latency of a route");
  return true;
}

void Fluid::receive(Self& context, LatencyOver event) {
  catch_up(context.now());
  begin_next(context, event.connection);
  wake_to_settle(context);
}

/// Starts the oldest message of a connection that is not moving, or closes it if there is none.
void Fluid::begin_next(Self& context, std::uint32_t number) {
  Connection& connection = connections_[number];
  connection.state = State::waiting;
  while (!connection.messages.empty()) {
    const Message& message = connection.messages.front();
    if (message.ready > context.now()) {
      context.schedule(LatencyOver{number}, message.ready - context.now());
      return;
    }
    connection.left = static_cast<double>(message.size.count);
    if (!steering_->is_whole(connection.route)) {
      connection.state = State::cut_off;
      return;
    }
    if (message.size.count > 0 && !connection.route.empty()) {
      move(context, number);
      return;
    }
    deliver(context, connection);
  }
  connections_.close(number);
}

void Fluid::move(const Self& context, std::uint32_t number) {
  Connection& connection = connections_[number];
  Rate cap = connection.messages.front().cap;
  FairShares::Route shared;
  for (const LinkId link : connection.route) {
    if (topology_.link(link).is_fat_pipe) {
      cap = std::min(cap, steering_->bandwidth(link));
    } else {
      shared.push_back(link.index);
    }
  }
  shares_.add(number, shared, bytes_per_tick(cap, context.timebase()), connection.left);
  connection.state = State::moving;
}

void Fluid::receive(Self& context, Wake /*event*/) {
  if (context.now() >= Cohorts::kLastTick) {
    context.timebase().overflow(context.timebase().duration(context.now()));
  }
  wake_time_ = Ticks::never();
  catch_up(context.now());
  while (shares_.next_finish() <= context.now()) {
    finish(context, shares_.next_to_finish());
  }
  wake_to_settle(context);
  wake_at(context, shares_.next_finish());
}

void Fluid::finish(Self& context, std::uint32_t number) {
  Connection& connection = connections_[number];
  const Rate cap = connection.messages.front().cap;
  count(connection, connection.left, carried_);
  deliver(context, connection);
  if (!connection.messages.empty()) {
    const Message& next = connection.messages.front();
    if (next.ready <= context.now() && next.cap == cap) {
      connection.left = static_cast<double>(next.size.count);
      shares_.extend(number, connection.left);
      return;
    }
  }
  shares_.remove(number);
  begin_next(context, number);
}

void Fluid::deliver(Self& context, Connection& connection) {
  const Message& message = connection.messages.pop();
  clients_.complete(context, connection.channel, message.id, message.size);
  last_activity_ = context.now();
}

void Fluid::count(const Connection& connection, double bytes, std::vector<double>& carried) {
  for (const LinkId link : connection.route) {
    carried[link.index] += bytes;
  }
}

void Fluid::reroute(Self& context, std::uint32_t number) {
  Connection& connection = connections_[number];
  if (connection.state == State::moving) {
    const double left = shares_.remaining(number, context.now());
    count(connection, std::exchange(connection.left, left) - left, carried_);
    shares_.remove(number);
    connection.state = State::cut_off;
    last_activity_ = context.now();
  }
  choose_route(context, connection);
  if (connection.state != State::cut_off || !steering_->is_whole(connection.route)) {
    return;
  }
  if (connection.messages.front().size.count == 0) {
    begin_next(context, number);
  } else {
    move(context, number);
  }
}

void Fluid::receive(Self& context, LinkChanged change) {
  catch_up(context.now());
  if (wake_time_ == context.now()) {  // what ends at this very tick has got through
    context.cancel(timer_);
    receive(context, Wake{});
  }
  const bool is_down = steering_->is_down(change.link);
  if (!is_down) {
    const Rate bandwidth = steering_->bandwidth(change.link);
    shares_.set_capacity(change.link.index, bytes_per_tick(bandwidth, context.timebase()));
  }
  const bool stops_flows = is_down || topology_.link(change.link).is_fat_pipe;
  for (std::uint32_t number = 0;
       (stops_flows || change.has_recovered) && number < connections_.size(); ++number) {
    const Connection& connection = connections_[number];
    const bool is_hit = std::ranges::count(connection.route, change.link) > 0;
    if (!connection.messages.empty() &&
        ((stops_flows && is_hit) ||
         (change.has_recovered && (is_hit || connection.is_off_course)))) {
      reroute(context, number);
    }
  }
  // The wake may be for a flow that has stopped.
  context.cancel(timer_);
  wake_time_ = Ticks::never();
  wake_to_settle(context);
  wake_at(context, shares_.next_finish());
}

Bytes Fluid::progress(const Channel& channel, Ticks now) {
  const auto number = connections_.find(channel);
  if (!number || connections_[*number].state == State::waiting) {
    return {};
  }
  catch_up(now);
  const Connection& connection = connections_[*number];
  const double left =
      connection.state == State::moving ? shares_.remaining(*number, now) : connection.left;
  const std::uint64_t size = connection.messages.front().size.count;
  return {size - std::min(size, static_cast<std::uint64_t>(std::round(left)))};
}

std::vector<double> Fluid::carried(Ticks now) {
  catch_up(now);
  std::vector<double> bytes = carried_;
  for (std::uint32_t number = 0; number < connections_.size(); ++number) {
    if (const Connection& connection = connections_[number]; connection.state == State::moving) {
      count(connection, connection.left - shares_.remaining(number, now), bytes);
    }
  }
  return bytes;
}

}  // namespace tickwise::net
