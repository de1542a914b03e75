#include "tickwise/queueing/attachment.hpp"

#include "queueing/batch_series.hpp"
#include "queueing/stability.hpp"
#include "queueing/table.hpp"
#include "queueing/timed_network.hpp"

namespace tickwise::queueing {

struct Attachment::State {
  explicit State(const Network& description) : plan(description) {}

  void start() {
    links = network->context().links<Departure>();
    network->checkpoint = network->context().timebase().round(warm_up);
    network->flow().accounts.on_end = [this](Index ticket, bool lost, double response_time) {
      const auto [link, own_ticket] = tickets[ticket];
      tickets.give_back(ticket);
      network->context().send(links[link], Departure{own_ticket, lost, {response_time}});
    };
  }

  /// Does nothing the second time.
  void end_warm_up() const {
    if (network->checkpoint != Ticks::never()) {
      set_clock(std::exchange(network->checkpoint, Ticks::never()));
      network->flow().close_batch(/*final=*/true);
      network->goal = network->flow().accounts.ledger.counters.completions + series.length;
    }
  }

  void close_batch() {
    JobFlow<TimedServers>& flow = network->flow();
    if (flow.is_overfull()) {
      refuse("the stations hold over {} jobs at once, which is the limit", kMaxJobs);
    }
    series.batches.push_back(flow.close_batch(/*final=*/true));
    series.make_room();
    network->goal += series.length;
  }

  void set_clock(Ticks now) const {
    network->flow().queues.floor.now = network->context().timebase().duration(now).seconds;
  }

  Plan plan;
  Duration warm_up;
  TimedNetwork* network = nullptr;               ///< the simulation owns it, and its hooks own this
  std::unordered_map<EntityId, Index> visitors;  ///< the number of each one's link
  std::vector<Link<Departure>> links;
  Pool<std::pair<Index, std::uint32_t>> tickets;  ///< a link, and the visitor's own ticket
  BatchSeries series;
};

Attachment::Attachment(Simulation& simulation, const Network& network, const AttachOptions& options)
    : simulation_(&simulation), state_(std::make_shared<State>(network)) {
  require_at_least(options.warm_up.seconds, 0, "warm_up");
  if (const Duration tick = tick_for(state_->plan, 1e-4, 0); tick < 1_ns) {
    simulation.request_tick(tick);
  }
  TimedNetwork& timed = *TimedNetwork::add_to(
      simulation, state_->plan, options.name,
      {.seed = {RandomStream(simulation.seed(), options.name)()}, .records = options.records}, {});
  state_->network = &timed;
  state_->warm_up = options.warm_up;
  timed.hooks = {.on_start = [state = state_] { state->start(); },
                 .on_goal = [state = state_] { state->close_batch(); },
                 .on_checkpoint = [state = state_] { state->end_warm_up(); }};
  timed.ticket_for = [state = state_](const Visit& visit) {
    const auto place = static_cast<Index>(visit.entrance);
    const auto visitor = state->visitors.find(visit.visitor);
    if (place >= state->plan.places.size() || state->plan.places[place].is_closed ||
        visitor == state->visitors.end()) {
      refuse("a visit needs an entrance of this network, and a visitor that it has admitted");
    }
    const Index ticket = state->tickets.take();
    state->tickets[ticket] = {visitor->second, visit.ticket};
    return ticket;
  };
}

void Attachment::admit(EntityId visitor, Address<Departure> address) {
  if (state_->visitors.emplace(visitor, state_->visitors.size()).second) {
    simulation_->connect<Visit>(visitor, state_->network->entity, {});
    simulation_->connect(state_->network->entity, address, {});
  }
}

Entrance Attachment::entrance(const std::string& station, const std::string& job_class) const {
  const Plan& plan = state_->plan;
  const Index index = plan.class_named(job_class);
  if (plan.classes[index].description->is_closed()) {
    refuse("class \"{}\" is closed, and only an open class takes visits", job_class);
  }
  const Node* const node = &plan.network.nodes()[plan.network.index_of(station)];
  if (node->kind == NodeKind::station) {
    return Entrance{plan.station_place(station, index)};
  }
  const std::vector<Index> found =
      plan.places_where([&](const Place& it) { return it.node == node && it.job_class == index; });
  if (found.empty()) {
    refuse(R"(class "{}" has no routing from "{}")", job_class, station);
  }
  return Entrance{found.front()};
}

Result Attachment::result() const {
  std::ignore = simulation_->timebase();  // starts it
  State& state = *state_;
  const Ticks now = simulation_->now();
  if (now >= state.network->checkpoint) {
    state.end_warm_up();
  }
  state.set_clock(now);
  JobFlow<TimedServers>& flow = state.network->flow();
  std::vector<Batch> batches = state.series.batches;
  if (state.network->checkpoint == Ticks::never()) {
    batches.push_back(flow.close_batch(/*final=*/false));
  } else {
    batches.push_back(flow.accounts.ledger.blank(0));  // still warming up
  }
  std::vector<const Batch*> all(batches.size());
  std::ranges::transform(batches, all.begin(), [](const Batch& it) { return &it; });
  Table table(state.plan, std::move(all), 1);

  Result result;
  result.method = "kernel";
  result.converged = batches.size() >= 16 && table.correlation() < 0.4;
  result.duration = {flow.queues.floor.now};
  result.warm_up = state.warm_up;
  result.replications = 1;
  table.add_stations(result);
  table.add_classes(result);
  const Stability stability(state.plan);
  stability.mark(stability.unstable_gates(batches), batches, result);
  add_counters(result, flow.accounts.ledger.counters);
  if (flow.accounts.ledger.keeps_records) {
    flow.accounts.add_records(result, 0);
  }
  return result;
}

Visiting::Visiting(Scheduler& scheduler, OpenVisits& visits, Entrance entrance)
    : Waitable(scheduler),
      visits_(&visits),
      departure_{.ticket = visits.next_ticket++, .response_time = {}} {
  EntityContext& context = scheduler.context();
  const Link<Visit> link = visits.link ? *visits.link : visits.link.emplace(context.link<Visit>());
  context.send(link, Visit{entrance, context.id(), departure_.ticket});
  visits.by_ticket.emplace(departure_.ticket, this);
}

Visiting::~Visiting() {
  if (!triggered()) {
    visits_->by_ticket.erase(departure_.ticket);
  }
}

void OpenVisits::end(const Departure& departure) {
  if (const auto entry = by_ticket.extract(departure.ticket)) {
    entry.mapped()->departure_ = departure;
    entry.mapped()->trigger();
  }
}

}  // namespace tickwise::queueing
