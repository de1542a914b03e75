#include <pybind11/stl.h>

#include "processes/runtime.hpp"
#include "queueing.hpp"
#include "tickwise/queueing/attachment.hpp"

namespace tickwise::bindings {
namespace {

using namespace queueing;
using namespace py::literals;

/// One visitor for all Python processes. It passes each departure to a Python function.
class PythonStations {
 public:
  PythonStations(std::shared_ptr<Runtime> runtime, const Network& network, const std::string& name,
                 double warm_up, bool records, py::function listener)
      : runtime_(std::move(runtime)),
        attachment_(runtime_->simulation(), network, {name, {warm_up}, records}) {
    const auto build = [outbox = outbox_, runtime = runtime_.get(),
                        hook =
                            runtime_->add_hook(std::move(listener))](const EntityContext& context) {
      outbox->sender.emplace(context, context.link<Visit>());
      for (const Visit& visit : std::exchange(outbox->early, {})) {
        outbox->send(visit);
      }
      return Entity{runtime, hook};
    };
    const EntityRef<Entity> entity =
        runtime_->simulation().add<Entity>(name + ".processes", 1, build, {.calls_host = true})[0];
    attachment_.admit(entity);
    visitor_ = entity;
  }

  [[nodiscard]] std::uint32_t entrance(const std::string& station,
                                       const std::string& job_class) const {
    return static_cast<std::uint32_t>(attachment_.entrance(station, job_class));
  }

  void visit(std::uint32_t entrance, std::uint32_t ticket) {
    runtime_->require_access();
    outbox_->send({Entrance{entrance}, visitor_, ticket});
    ++runtime_->expected_calls;
  }

  [[nodiscard]] Result result() const {
    runtime_->require_access();
    runtime_->start();
    return attachment_.result();
  }

 private:
  struct Outbox {
    std::optional<std::pair<EntityContext, Link<Visit>>>
        sender;  ///< once the simulation has started
    std::vector<Visit> early;

    void send(const Visit& visit) {
      if (sender) {
        sender->first.send(sender->second, visit);
      } else {
        early.push_back(visit);
      }
    }
  };

  struct Entity {
    using Inbox = Messages<Departure>;
    Runtime* runtime;
    std::size_t hook;

    void receive(const EntityContext& /*context*/, const Departure& it) const {
      --runtime->expected_calls;
      runtime->call_hook(hook, it.ticket, it.lost, it.response_time.seconds);
    }
  };

  std::shared_ptr<Runtime> runtime_;
  Attachment attachment_;
  std::shared_ptr<Outbox> outbox_ = std::make_shared<Outbox>();
  EntityId visitor_{};
};

}  // namespace

void bind_queueing_attachment(py::module_& module) {
  py::class_<PythonStations>(module, "PythonStations")
      .def(py::init<std::shared_ptr<Runtime>, const Network&, const std::string&, double, bool,
                    py::function>(),
           "runtime"_a, "network"_a, "name"_a, "warm_up"_a, "records"_a, "listener"_a)
      .def("entrance", &PythonStations::entrance, "station"_a, "job_class"_a)
      .def("visit", &PythonStations::visit, "entrance"_a, "ticket"_a)
      .def("result", &PythonStations::result);
}

}  // namespace tickwise::bindings
