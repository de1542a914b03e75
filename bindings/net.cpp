#include <pybind11/functional.h>
#include <pybind11/stl.h>

#include "net.hpp"
#include "tickwise/net/edge_list.hpp"
#include "tickwise/net/packet_model.hpp"
#include "tickwise/net/simulate.hpp"
#include "tickwise/net/trees.hpp"
#include "tickwise/net/workloads.hpp"
#include "topics.hpp"

namespace tickwise::bindings {
namespace {

using namespace net;
using namespace py::literals;

Columns columns_of(const Topology& topology) {
  const SwitchGraph& graph = *topology.graph();
  const auto links = topology.links();
  return py::dict(
      "first_link"_a = column_of<Whole>(graph.first_link, std::identity{}),
      "target"_a = column_of<Whole>(graph.link_target, &NodeId::index),
      "bandwidth"_a =
          column_of<double>(links, [](auto& link) { return link.bandwidth.bits_per_second; }),
      "latency"_a = column_of<double>(links, [](auto& link) { return link.latency.seconds; }));
}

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

void bind_topologies(py::module_& module) {
  py::class_<LinkSpec>(module, "LinkSpec")
      .def(py::init(
               [](double bandwidth, double latency) { return LinkSpec{{bandwidth}, {latency}}; }),
           "bandwidth"_a, "latency"_a);
  py::class_<Topology>(module, "Topology")
      .def_property_readonly("host_count", &Topology::host_count)
      .def_property_readonly("link_count", [](const Topology& self) { return self.links().size(); })
      .def_property_readonly("node_count",
                             [](const Topology& self) { return self.graph()->node_count(); })
      .def("node_names", [](const Topology& self) { return self.graph()->node_names; })
      .def("links", [](const Topology& self) { return columns_of(self); });

  module.def(
      "fat_tree",
      [](Whole k, double oversubscription, LinkSpec link) {
        return fat_tree({k, oversubscription, link});
      },
      "k"_a, "oversubscription"_a, "link"_a);
  module.def(
      "leaf_spine",
      [](Whole leaves, Whole spines, Whole hosts_per_leaf, LinkSpec link, LinkSpec uplink) {
        return leaf_spine({leaves, spines, hosts_per_leaf, link, uplink});
      },
      "leaves"_a, "spines"_a, "hosts_per_leaf"_a, "link"_a, "uplink"_a);
  module.def(
      "star", [](Whole hosts, LinkSpec link) { return star({hosts, link}); }, "hosts"_a, "link"_a);
  module.def(
      "dumbbell",
      [](Whole pairs, LinkSpec link, LinkSpec bottleneck) {
        return dumbbell({pairs, link, bottleneck});
      },
      "pairs"_a, "link"_a, "bottleneck"_a);
  module.def(
      "from_edges",
      [](Whole hosts, std::vector<std::string> names,
         const std::vector<std::tuple<std::uint32_t, std::uint32_t, double, double>>& edges) {
        std::vector<Cable> cables;
        cables.reserve(edges.size());
        for (const auto& [a, b, bandwidth, latency] : edges) {
          cables.push_back({{a}, {b}, {{bandwidth}, {latency}}});
        }
        return unlocked([&] { return from_edges(hosts, std::move(names), cables); });
      },
      "hosts"_a, "names"_a, "edges"_a);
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
  py::class_<PacketModel, NetworkModel>(module, "PacketModel")
      .def(py::init([](std::string_view transport, std::uint64_t mtu, std::uint64_t header,
                       std::optional<Quantity> buffer, Quantity initial_window,
                       std::optional<Quantity> ecn_threshold, std::optional<double> min_rto) {
             PacketOptions options{.transport = transport_named(transport),
                                   .mtu = {mtu},
                                   .header = {header},
                                   .initial_window = to_amount(initial_window, "initial_window"),
                                   .min_rto = optional_duration(min_rto)};
             if (buffer) {
               options.buffer = to_amount(*buffer, "buffer");
             }
             if (ecn_threshold) {
               options.ecn_threshold = to_amount(*ecn_threshold, "ecn_threshold");
             }
             return PacketModel(std::move(options));
           }),
           "transport"_a, "mtu"_a, "header"_a, "buffer"_a, "initial_window"_a, "ecn_threshold"_a,
           "min_rto"_a);
}

Flows flows_of(const Column<std::uint32_t>& source, const Column<std::uint32_t>& destination,
               const Column<std::uint64_t>& size, const Column<double>& start) {
  Flows flows;
  flows.rows.reserve(span_of(source).size());
  for (py::ssize_t row = 0; row < source.size(); ++row) {
    flows.rows.push_back(
        {{source.at(row)}, {destination.at(row)}, {size.at(row)}, {start.at(row)}});
  }
  return flows;
}

std::unique_ptr<Run> make_run(const Topology& topology, Flows& flows, const NetworkModel& model,
                              Seed seed, std::optional<int> threads, std::optional<double> tick,
                              std::optional<double> queue_interval,
                              const std::optional<Column<std::uint32_t>>& queue_links) {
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
  return unlocked(
      [&] { return std::make_unique<Run>(topology, std::move(flows.rows), model, options); });
}

void bind_run(py::module_& module) {
  py::class_<Flows>(module, "Flows")
      .def(py::init(&flows_of), "source"_a, "destination"_a, "size"_a, "start"_a);
  py::class_<Result>(module, "Result")
      .def("flows", [](const Result& self) { return columns_of(self.flows); })
      .def("links", [](const Result& self) { return columns_of(self.network.links); })
      .def("queues", [](const Result& self) { return columns_of(self.queues); })
      .def_property_readonly("counters", [](const Result& self) { return self.network.counters; })
      .def_property_readonly("settings", [](const Result& self) { return self.network.settings; })
      .def_property_readonly("duration",
                             [](const Result& self) { return self.network.duration.seconds; })
      .def_readonly("threads", &Result::threads);
  py::class_<Run>(module, "Run")
      .def(py::init(&make_run), "topology"_a, "flows"_a, "model"_a, "seed"_a, "threads"_a, "tick"_a,
           "queue_interval"_a, "queue_links"_a)
      .def(
          "advance",
          [](Run& self, double until, const std::function<void(std::uint64_t)>& progress) {
            // Python handles signals when it runs `progress`, and its exception pauses the run.
            self.advance({until}, [&](std::uint64_t finished) {
              progress(finished);
              return true;
            });
          },
          "until"_a, "progress"_a, py::call_guard<py::gil_scoped_release>())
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
