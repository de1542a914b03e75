#include <pybind11/functional.h>
#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include "net.hpp"
#include "tickwise/net/flow_model.hpp"
#include "tickwise/net/loggp_model.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/simulate.hpp"
#include "tickwise/net/workloads.hpp"
#include "topics.hpp"

namespace tickwise::bindings {
namespace {

using namespace net;
using namespace py::literals;

Columns columns_of(const std::vector<Flow>& flows) {
  return py::dict(
      "source"_a = column_of<Whole>(flows, [](auto& flow) { return flow.source.index; }),
      "destination"_a = column_of<Whole>(flows, [](auto& flow) { return flow.destination.index; }),
      "size"_a = column_of<Whole>(flows, [](auto& flow) { return flow.size.count; }),
      "start"_a = column_of<double>(flows, [](auto& flow) { return flow.start.seconds; }));
}

Columns columns_of(const std::vector<FlowReport>& flows) {
  return py::dict("finish"_a = column_of<double>(flows, &FlowReport::finish),
                  "completion_time"_a = column_of<double>(flows, &FlowReport::completion_time),
                  "slowdown"_a = column_of<double>(flows, &FlowReport::slowdown),
                  "delivered"_a = column_of<Whole>(flows, &FlowReport::delivered));
}

Columns columns_of(const std::vector<LinkReport>& links) {
  return py::dict("bytes"_a = column_of<Whole>(links, &LinkReport::bytes),
                  "utilization"_a = column_of<double>(links, &LinkReport::utilization),
                  "drops"_a = column_of<Whole>(links, &LinkReport::drops),
                  "dropped_bytes"_a = column_of<Whole>(links, &LinkReport::dropped_bytes),
                  "marks"_a = column_of<Whole>(links, &LinkReport::marks),
                  "mean_queue"_a = column_of<double>(links, &LinkReport::mean_queue),
                  "peak_queue"_a = column_of<Whole>(links, &LinkReport::peak_queue),
                  "final_queue"_a = column_of<Whole>(links, &LinkReport::final_queue),
                  "buffer"_a = column_of<double>(links, &LinkReport::buffer),
                  "ecn_threshold"_a = column_of<double>(links, &LinkReport::ecn_threshold));
}

Columns columns_of(const QueueTrace& trace) {
  return py::dict("links"_a = column_of<Whole>(trace.links, &LinkId::index),
                  "times"_a = column_of<double>(trace.times, std::identity{}),
                  "bytes"_a = column_of<Whole>(trace.bytes, std::identity{}));
}

void bind_workloads(py::module_& module) {
  module.def("web_search_points", [] { return std::pair(kWebSearchSizes, kWebSearchCumulative); });
  module.def(
      "poisson_flows",
      [](const Topology& topology, const Distribution& sizes, double load, double duration,
         Seed seed) {
        return columns_of(
            unlocked([&] { return poisson_flows(topology, {sizes, load, {duration}, seed}); }));
      },
      "topology"_a, "sizes"_a, "load"_a, "duration"_a, "seed"_a);
  module.def(
      "permutation_flows",
      [](const Topology& topology, std::uint64_t size, Seed seed) {
        return columns_of(permutation_flows(topology, {size}, seed));
      },
      "topology"_a, "size"_a, "seed"_a);
  module.def(
      "incast_flows",
      [](const Topology& topology, std::uint64_t size, std::uint32_t destination,
         std::optional<Whole> senders, Seed seed) {
        return columns_of(incast_flows(topology, {{size}, {destination}, senders, seed}));
      },
      "topology"_a, "size"_a, "destination"_a, "senders"_a, "seed"_a);
  module.def(
      "all_to_all_flows",
      [](const Topology& topology, std::uint64_t size) {
        return columns_of(all_to_all_flows(topology, {size}));
      },
      "topology"_a, "size"_a);
}

void bind_models(py::module_& module) {
  const py::class_<NetworkModel> base(module, "NetworkModel");
  py::native_enum<Routing>(module, "Routing", "enum.Enum")
      .value("ecmp", Routing::ecmp)
      .value("deterministic", Routing::deterministic)
      .value("spray", Routing::spray)
      .finalize();
  py::class_<FlowModel, NetworkModel>(module, "FlowModel")
      .def(py::init([](Routing routing) { return FlowModel({routing}); }), "routing"_a);
  py::class_<LogGPModel, NetworkModel>(module, "LogGPModel")
      .def(py::init([](double latency, double overhead, double gap, double gap_per_byte,
                       double overhead_per_byte, std::optional<std::uint64_t> eager_limit) {
             return LogGPModel({{latency},
                                {overhead},
                                {gap},
                                {gap_per_byte},
                                {overhead_per_byte},
                                {eager_limit.value_or(kAnySize.count)}});
           }),
           "latency"_a, "overhead"_a, "gap"_a, "gap_per_byte"_a, "overhead_per_byte"_a,
           "eager_limit"_a);
  py::class_<PacketModel, NetworkModel>(module, "PacketModel")
      .def(
          py::init([](std::string_view transport, Routing routing, std::uint64_t mtu,
                      std::uint64_t header, std::optional<Quantity> buffer, Quantity initial_window,
                      std::optional<Quantity> ecn_threshold, std::optional<double> min_rto) {
            PacketOptions options = PacketOptions::for_transport(transport);
            options.routing = routing;
            options.mtu = {mtu};
            options.header = {header};
            options.initial_window = to_amount(initial_window, "initial_window");
            options.min_rto = optional_duration(min_rto);
            if (buffer) {
              options.buffer = to_amount(*buffer, "buffer");
            }
            if (ecn_threshold) {
              options.ecn_threshold = to_amount(*ecn_threshold, "ecn_threshold");
            }
            return PacketModel(std::move(options));
          }),
          "transport"_a, "routing"_a, "mtu"_a, "header"_a, "buffer"_a, "initial_window"_a,
          "ecn_threshold"_a, "min_rto"_a);
}

Flows flows_of(const Column<std::uint32_t>& source, const Column<std::uint32_t>& destination,
               const Column<std::uint64_t>& size, const Column<double>& start,
               const std::optional<Column<double>>& max_rate) {
  Flows flows;
  flows.rows.reserve(span_of(source).size());
  for (py::ssize_t row = 0; row < source.size(); ++row) {
    flows.rows.push_back({{source.at(row)},
                          {destination.at(row)},
                          {size.at(row)},
                          {start.at(row)},
                          max_rate ? Rate{max_rate->at(row)} : kUncapped});
  }
  return flows;
}

Options options_of(Seed seed, std::optional<int> threads, std::optional<double> tick,
                   std::optional<double> queue_interval,
                   const std::optional<Column<std::uint32_t>>& queue_links,
                   const std::vector<std::tuple<double, std::uint32_t, double>>& link_changes) {
  Options options{
      .simulation = {.seed = seed, .tick = optional_duration(tick), .threads = threads}};
  if (queue_interval) {
    QueueTraceOptions& trace = options.queue_trace.emplace(Duration{*queue_interval});
    if (queue_links) {
      std::vector<LinkId>& links = trace.links.emplace();
      for (const std::uint32_t link : span_of(*queue_links)) {
        links.push_back({link});
      }
    }
  }
  for (const auto& [time, link, bandwidth] : link_changes) {
    options.link_changes.push_back({{time}, {link}, {bandwidth}});
  }
  return options;
}

std::unique_ptr<Run> make_run(const Topology& topology, Flows& flows, const NetworkModel& model,
                              const Options& options) {
  return unlocked(
      [&] { return std::make_unique<Run>(topology, std::move(flows.rows), model, options); });
}

void bind_run(py::module_& module) {
  py::class_<Flows>(module, "Flows")
      .def(py::init(&flows_of), "source"_a, "destination"_a, "size"_a, "start"_a, "max_rate"_a);
  py::class_<Result>(module, "Result")
      .def("flows", [](const Result& self) { return columns_of(self.flows); })
      .def("links", [](const Result& self) { return columns_of(self.network.links); })
      .def("queues", [](const Result& self) { return columns_of(self.queues); })
      .def_property_readonly("counters", [](const Result& self) { return self.network.counters; })
      .def_property_readonly("settings", [](const Result& self) { return self.network.settings; })
      .def_property_readonly("duration",
                             [](const Result& self) { return self.network.duration.seconds; })
      .def_readonly("threads", &Result::threads);
  py::class_<Options>(module, "RunOptions")
      .def(py::init(&options_of), "seed"_a, "threads"_a, "tick"_a, "queue_interval"_a,
           "queue_links"_a, "link_changes"_a);
  py::class_<Run>(module, "Run")
      .def(py::init(&make_run), "topology"_a, "flows"_a, "model"_a, "options"_a)
      .def("advance", &advance_with_progress<Run>, "until"_a, "progress"_a)
      .def("result", &Run::result, py::call_guard<py::gil_scoped_release>());
}

}  // namespace

void bind_net(py::module_& module) {
  bind_topologies(module);
  bind_workloads(module);
  bind_models(module);
  bind_run(module);
  bind_attachment(module);
}

}  // namespace tickwise::bindings
