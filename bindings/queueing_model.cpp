#include <pybind11/native_enum.h>
#include <pybind11/stl.h>

#include "queueing.hpp"
#include "tickwise/queueing/sample_path.hpp"

namespace tickwise::bindings {
namespace {

using namespace queueing;
using namespace py::literals;
using std::optional;
using std::string;
using std::vector;

template <class Value>
using ByName = std::map<string, Value>;
/// A node, a class and a weight.
using Row = vector<std::tuple<string, string, double>>;

Route route_of(const std::variant<Row, Policy>& given) {
  if (const auto* const policy = std::get_if<Policy>(&given)) {
    return *policy;
  }
  vector<Branch> branches;
  for (const auto& [node, job_class, weight] : std::get<Row>(given)) {
    branches.push_back({{node, job_class}, weight});
  }
  return branches;
}

void bind_parts(py::module_& module) {
  py::native_enum<Overflow>(module, "Overflow", "enum.Enum")
      .value("drop", Overflow::drop)
      .value("block", Overflow::block)
      .value("wait", Overflow::wait)
      .finalize();
  py::native_enum<Policy::Rule>(module, "Rule", "enum.Enum")
      .value("round_robin", Policy::Rule::round_robin)
      .value("shortest_queue", Policy::Rule::shortest_queue)
      .value("idle_queue", Policy::Rule::idle_queue)
      .value("shortest_delay", Policy::Rule::shortest_delay)
      .value("two_pools", Policy::Rule::two_pools)
      .value("fastest_service", Policy::Rule::fastest_service)
      .value("shortest_response", Policy::Rule::shortest_response)
      .finalize();
  py::native_enum<Policy::Merit>(module, "Merit", "enum.Enum")
      .value("none", Policy::Merit::none)
      .value("speed", Policy::Merit::speed)
      .value("accomplishment", Policy::Merit::accomplishment)
      .finalize();
  py::class_<Policy>(module, "Policy")
      .def(py::init([](Policy::Rule rule, const vector<std::pair<string, string>>& targets,
                       Policy::Merit merit) {
             Policy policy{rule, {}, merit};
             for (const auto& [node, job_class] : targets) {
               policy.targets.push_back({node, job_class});
             }
             return policy;
           }),
           "rule"_a, "targets"_a, "merit"_a)
      .def_readwrite("sample", &Policy::sample)
      .def_readwrite("memory", &Policy::memory)
      .def_readwrite("easing", &Policy::easing)
      .def_readwrite("idle_first", &Policy::idle_first)
      .def_readwrite("fast_pool", &Policy::fast_pool)
      .def_readwrite("slow_sample", &Policy::slow_sample)
      .def_readwrite("slow_if_idle", &Policy::slow_if_idle)
      .def_readwrite("fast_if_busy", &Policy::fast_if_busy);
  py::class_<Schedule>(module, "Schedule")
      .def(py::init([](vector<double> starts, vector<double> values, optional<double> period) {
             return Schedule(std::move(starts), std::move(values), optional_duration(period));
           }),
           "starts"_a, "values"_a, "period"_a);
  py::class_<Arrivals>(module, "Arrivals")
      .def(py::init<Distribution, optional<Schedule>, std::map<Whole, double>>(), "gaps"_a,
           "pace"_a, "batch"_a);
}

void add_class(Network& self, string name, string start, Whole population,
               ByName<Arrivals> arrivals, ByName<Distribution> service,
               const ByName<std::variant<Row, Policy>>& routing, double priority,
               optional<Distribution> random_priority, ByName<double> weights,
               ByName<Distribution> patience, ByName<vector<double>> balking,
               ByName<Whole> initial) {
  ByName<Route> routes;
  for (const auto& [node, route] : routing) {
    routes.emplace(node, route_of(route));
  }
  self.add_class({std::move(name), std::move(start), population, std::move(arrivals),
                  std::move(service), std::move(routes), priority, std::move(random_priority),
                  std::move(weights), std::move(patience), std::move(balking), std::move(initial)});
}

/// The name, discipline and servers of each station.
vector<std::tuple<string, string, Whole>> stations_of(const Network& network) {
  vector<std::tuple<string, string, Whole>> stations;
  for (const Node& node : network.nodes()) {
    if (node.kind == NodeKind::station) {
      stations.emplace_back(node.name, discipline_named(node.discipline).name, node.servers);
    }
  }
  return stations;
}

/// For each class of a random network, its population, mean service times and routing.
auto random_classes_of(const Network& network) {
  vector<std::tuple<string, Whole, ByName<double>, ByName<ByName<double>>>> classes;
  for (const JobClass& job_class : network.classes()) {
    auto& [name, population, means, rows] = classes.emplace_back(
        job_class.name, job_class.population, ByName<double>(), ByName<ByName<double>>());
    for (const auto& [station, service] : job_class.service) {
      means[station] = service.mean();
      for (const Branch& branch : std::get<vector<Branch>>(job_class.routing.at(station))) {
        rows[station][branch.to.node] = branch.weight;
      }
    }
  }
  return classes;
}

}  // namespace

void bind_queueing_model(py::module_& module) {
  bind_parts(module);
  py::class_<Network>(module, "QueueingNetwork")
      .def(py::init())
      .def_static("random", &random_network, "seed"_a)
      .def(
          "add_station",
          [](Network& self, string name, string discipline, Whole servers,
             optional<Schedule> shifts, vector<double> speeds, vector<double> load_speeds,
             optional<Whole> capacity, Overflow when_full) {
            self.add_station({std::move(name), std::move(discipline), servers, std::move(shifts),
                              std::move(speeds), std::move(load_speeds), capacity, when_full});
          },
          "name"_a, "discipline"_a, "servers"_a, "shifts"_a, "speeds"_a, "load_speeds"_a,
          "capacity"_a, "when_full"_a)
      .def("add_router", &Network::add_router, "name"_a)
      .def("add_fork", &Network::add_fork, "name"_a)
      .def("add_join", &Network::add_join, "name"_a, "quorum"_a)
      .def(
          "add_region",
          [](Network& self, string name, vector<string> nodes, optional<Whole> capacity,
             ByName<Whole> class_capacities, Overflow when_full, ByName<Overflow> class_when_full) {
            self.add_region({std::move(name), std::move(nodes), capacity,
                             std::move(class_capacities), when_full, std::move(class_when_full)});
          },
          "name"_a, "nodes"_a, "capacity"_a, "class_capacities"_a, "when_full"_a,
          "class_when_full"_a)
      .def("add_class", &add_class, "name"_a, "start"_a, "population"_a, "arrivals"_a, "service"_a,
           "routing"_a, "priority"_a, "random_priority"_a, "weights"_a, "patience"_a, "balking"_a,
           "initial"_a)
      .def("copy", [](const Network& self) { return self; })
      .def("stations", &stations_of)
      .def("random_classes", &random_classes_of);
}

}  // namespace tickwise::bindings
