#include <pybind11/stl.h>

#include <unordered_map>

#include "core/formatted.hpp"
#include "net.hpp"
#include "processes/runtime.hpp"
#include "tickwise/net/attachment.hpp"
#include "tickwise/net/gateway.hpp"
#include "tickwise/net/matcher.hpp"

namespace tickwise::bindings {
namespace {

using namespace net;
using namespace py::literals;

/// Passes the notices of a network to a Python function, and its messages to the timeline.
class PythonNetwork {
 public:
  PythonNetwork(std::shared_ptr<Runtime> runtime, const Topology& topology,
                const NetworkModel& model, Flows& background, const std::string& name,
                py::function listener)
      : runtime_(std::move(runtime)),
        attachment_(runtime_->simulation(), topology, model, {std::move(background.rows), name}),
        gateway_(runtime_->simulation(), attachment_.network(), name + ".processes",
                 Listener{runtime_.get(), runtime_->add_hook(std::move(listener)), starts_}) {}

  void send(std::uint32_t source, std::uint32_t destination, std::uint32_t channel,
            std::uint64_t size, std::uint32_t id) {
    runtime_->require_access();
    gateway_.send({{{source}, {destination}, channel}, {size}, id});
    runtime_->expected_calls += 2;
    if (runtime_->timeline() != nullptr) {
      starts_->emplace(id, runtime_->ticks());
    }
  }

  void set_bandwidth(std::uint32_t link, double bandwidth) {
    runtime_->require_access();
    gateway_.set_bandwidth({link}, {bandwidth});
  }

  [[nodiscard]] Result result() const {
    runtime_->start();
    return attachment_.result();
  }

 private:
  using Starts = std::unordered_map<std::uint32_t, Ticks>;

  struct Listener {
    Runtime* runtime;
    std::size_t hook;
    std::shared_ptr<Starts> starts;

    void operator()(const EntityContext& context, const Notice& notice) const {
      runtime->expected_calls -= notice.kind == Notice::Kind::failed ? 2 : 1;
      if (runtime->timeline() != nullptr && notice.kind == Notice::Kind::delivered) {
        runtime->timeline()->add_interval(
            formatted("host {} to host {}", notice.source.index, notice.destination.index),
            starts->extract(notice.id).mapped(), context.now());
      }
      runtime->call_hook(hook, static_cast<int>(notice.kind), notice.id);
    }
  };

  std::shared_ptr<Runtime> runtime_;
  std::shared_ptr<Starts> starts_ = std::make_shared<Starts>();
  Attachment attachment_;
  Gateway gateway_;
};

}  // namespace

void bind_attachment(py::module_& module) {
  module.attr("RELEASED") = static_cast<int>(Notice::Kind::released);
  module.attr("FAILED") = static_cast<int>(Notice::Kind::failed);
  py::class_<PythonNetwork>(module, "PythonNetwork")
      .def(py::init<std::shared_ptr<Runtime>, const Topology&, const NetworkModel&, Flows&,
                    const std::string&, py::function>(),
           "runtime"_a, "topology"_a, "model"_a, "background"_a, "name"_a, "listener"_a)
      .def("send", &PythonNetwork::send, "source"_a, "destination"_a, "channel"_a, "size"_a, "id"_a)
      .def("set_bandwidth", &PythonNetwork::set_bandwidth, "link"_a, "bandwidth"_a)
      .def("result", &PythonNetwork::result);

  using Number = Matcher::Number;
  py::class_<Matcher>(module, "Matcher")
      .def(py::init())
      .def(
          "arrive",
          [](Matcher& self, std::uint32_t host, Tag tag, Number message) {
            return self.arrive({host}, tag, message);
          },
          "host"_a, "tag"_a, "message"_a)
      .def(
          "post",
          [](Matcher& self, std::uint32_t host, std::optional<Tag> tag, Number receive) {
            return self.post({host}, tag, receive);
          },
          "host"_a, "tag"_a, "receive"_a)
      .def(
          "cancel",
          [](Matcher& self, std::uint32_t host, std::optional<Tag> tag, Number receive) {
            self.cancel({host}, tag, receive);
          },
          "host"_a, "tag"_a, "receive"_a);
}

}  // namespace tickwise::bindings
