// Runs a table of flows on ns-3, with its TCP set up like Tickwise's. Standard input holds
//   hosts nodes cables flows
//   a b bits_per_second seconds     (a line for each cable)
//   source destination bytes start  (a line for each flow)

// The headers that gather a whole module of ns-3 3.37 do not compile as C++20.
#include <ns3/boolean.h>
#include <ns3/config.h>
#include <ns3/double.h>
#include <ns3/global-value.h>
#include <ns3/inet-socket-address.h>
#include <ns3/internet-stack-helper.h>
#include <ns3/ipv4-address-helper.h>
#include <ns3/ipv4-static-routing-helper.h>
#include <ns3/point-to-point-helper.h>
#include <ns3/point-to-point-net-device.h>
#include <ns3/queue-disc.h>
#include <ns3/queue.h>
#include <ns3/simulator.h>
#include <ns3/string.h>
#include <ns3/tcp-socket-factory.h>
#include <ns3/traffic-control-helper.h>
#include <ns3/uinteger.h>

#include <algorithm>
#include <deque>
#include <iostream>
#include <vector>

#include "harness.hpp"
#include "tickwise/core/random.hpp"

namespace {

using namespace ns3;
using tickwise::benchmark::Figures;
using tickwise::benchmark::Options;

constexpr std::uint32_t kMtu = 1500;
constexpr std::uint32_t kHeader = 42;  // PPP, IP and TCP
constexpr std::uint32_t kSocketBuffer = 1U << 24U;
constexpr double kHandshakeTime = 0.01;  // connections open at zero, and the clock starts here

void configure_tcp(const Options& options) {
  const bool dctcp = options.text("--transport") == "dctcp";
  const auto set = [](const std::string& name, const AttributeValue& value) {
    Config::SetDefault("ns3::" + name, value);
  };
  set("TcpL4Protocol::SocketType", StringValue(dctcp ? "ns3::TcpDctcp" : "ns3::TcpNewReno"));
  set("TcpL4Protocol::RecoveryType", StringValue("ns3::TcpClassicRecovery"));
  set("TcpSocket::SegmentSize", UintegerValue(kMtu - kHeader));
  set("TcpSocket::InitialCwnd", UintegerValue(10));
  set("TcpSocket::DelAckCount", UintegerValue(1));
  set("TcpSocket::SndBufSize", UintegerValue(kSocketBuffer));
  set("TcpSocket::RcvBufSize", UintegerValue(kSocketBuffer));
  set("TcpSocket::DataRetries", UintegerValue(1000));
  set("TcpSocketBase::Sack", BooleanValue(options.number("--sack") > 0));
  set("TcpSocketBase::Timestamp", BooleanValue(false));
  set("TcpSocketBase::MinRto", TimeValue(Seconds(options.number("--min-rto"))));
  set("TcpSocketBase::ClockGranularity", TimeValue(NanoSeconds(1)));
  set("RttEstimator::InitialEstimation", TimeValue(Seconds(options.number("--min-rto"))));
  GlobalValue::Bind("SchedulerType", StringValue(options.text("--scheduler")));
}

struct Port {
  std::uint32_t peer;
  Ptr<PointToPointNetDevice> device;
  Ptr<QueueDisc> marker;
};

class Fabric {
 public:
  Fabric(std::uint32_t hosts, std::uint32_t nodes) : hosts_(hosts), nodes_(nodes), ports_(nodes) {
    InternetStackHelper stack;
    stack.SetIpv6StackInstall(false);
    stack.SetRoutingHelper(Ipv4StaticRoutingHelper());
    stack.Install(nodes_);
  }

  [[nodiscard]] Ptr<Node> node(std::uint32_t number) const { return nodes_.Get(number); }
  [[nodiscard]] Ipv4Address address(std::uint32_t host) const {
    return node(host)->GetObject<Ipv4>()->GetAddress(1, 0).GetLocal();
  }
  [[nodiscard]] std::uint64_t hops() const { return hops_; }

  void join(std::uint32_t a, std::uint32_t b, double rate, double delay, const Options& options) {
    PointToPointHelper cable;
    cable.SetDeviceAttribute("DataRate", DataRateValue(static_cast<std::uint64_t>(rate)));
    cable.SetChannelAttribute("Delay", TimeValue(Seconds(delay)));
    if (options.text("--transport") != "dctcp") {
      cable.DisableFlowControl();  // so that no queue discipline is put in front of the devices
    }
    const NetDeviceContainer devices = cable.Install(node(a), node(b));
    ports_[a].push_back(make_port(a, b, devices.Get(0), options));
    ports_[b].push_back(make_port(b, a, devices.Get(1), options));
    addresses_.Assign(devices);
    addresses_.NewNetwork();
  }

  /// Installs only the routes that a flow needs, which keeps ns-3's table searches short.
  void route(std::uint32_t source, std::uint32_t destination) {
    std::vector<std::size_t> distance(ports_.size(), ports_.size());
    distance[destination] = 0;
    for (std::deque queue{destination}; !queue.empty(); queue.pop_front()) {
      for (const Port& port : ports_[queue.front()]) {
        if (distance[port.peer] == ports_.size()) {
          distance[port.peer] = distance[queue.front()] + 1;
          queue.push_back(port.peer);
        }
      }
    }
    for (std::uint32_t at = source; at != destination;) {
      std::vector<std::uint32_t> closer;
      for (std::uint32_t i = 0; i < ports_[at].size(); ++i) {
        if (distance[ports_[at][i].peer] < distance[at]) {
          closer.push_back(i);
        }
      }
      const std::uint64_t hash = tickwise::mix_bits((std::uint64_t{at} << 32U) | destination);
      const std::uint32_t port = closer[hash % closer.size()];
      Ipv4StaticRoutingHelper()
          .GetStaticRouting(node(at)->GetObject<Ipv4>())
          ->AddHostRouteTo(address(destination), port + 1);
      at = ports_[at][port].peer;
    }
  }

  /// The bytes waiting at a port, with half a packet for the one on its way out.
  [[nodiscard]] double queue(std::uint32_t from, std::uint32_t to) const {
    const Port& port = *std::ranges::find(ports_[from], to, &Port::peer);
    const double waiting =
        port.device->GetQueue()->GetNBytes() + (port.marker ? port.marker->GetNBytes() : 0);
    return waiting > 0 ? waiting + (kMtu / 2.0) : 0;
  }

 private:
  /// Tickwise's buffer and threshold count every packet at a port. In ns-3 one is in the
  /// transmitter, and with a queue discipline another is in the device's queue.
  Port make_port(std::uint32_t at, std::uint32_t peer, const Ptr<NetDevice>& device,
                 const Options& options) {
    Port port{peer, DynamicCast<PointToPointNetDevice>(device), nullptr};
    device->TraceConnectWithoutContext("MacRx", MakeCallback(&Fabric::count_hop, this));
    const std::uint32_t buffer = options.count("--buffer");
    if (at < hosts_) {
      port.device->GetQueue()->SetMaxSize(QueueSize(BYTES, 1U << 30U));
    } else if (options.text("--transport") != "dctcp") {
      port.device->GetQueue()->SetMaxSize(QueueSize(BYTES, (buffer - 1) * kMtu));
    } else {
      port.device->GetQueue()->SetMaxSize(QueueSize(PACKETS, 1));
      const DoubleValue threshold(options.number("--ecn-threshold") - 1.5);
      TrafficControlHelper step_marking;
      step_marking.SetRootQueueDisc(
          "ns3::RedQueueDisc", "MaxSize", QueueSizeValue(QueueSize(PACKETS, buffer - 2)), "MinTh",
          threshold, "MaxTh", threshold, "QW", DoubleValue(1), "Gentle", BooleanValue(false),
          "UseEcn", BooleanValue(true), "UseHardDrop", BooleanValue(false));
      port.marker = step_marking.Install(device).Get(0);
    }
    return port;
  }

  void count_hop(Ptr<const Packet> /*packet*/) { ++hops_; }  // NOLINT(*-value-param): ns-3's type

  std::uint32_t hosts_;
  NodeContainer nodes_;
  std::vector<std::vector<Port>> ports_;
  Ipv4AddressHelper addresses_{"10.0.0.0", "255.255.255.252"};
  std::uint64_t hops_ = 0;
};

// NOLINTBEGIN(*-value-param): ns-3's callbacks pass their pointers by value.
class Transfer {
 public:
  Transfer(Fabric& fabric, std::istream& input, std::uint16_t port) {
    std::uint32_t source = 0;
    std::uint32_t destination = 0;
    input >> source >> destination >> size_ >> start_;
    fabric.route(source, destination);
    fabric.route(destination, source);
    listener_ = Socket::CreateSocket(fabric.node(destination), TcpSocketFactory::GetTypeId());
    listener_->Bind(InetSocketAddress(Ipv4Address::GetAny(), port));
    listener_->Listen();
    listener_->SetAcceptCallback(MakeNullCallback<bool, Ptr<Socket>, const Address&>(),
                                 MakeCallback(&Transfer::accept, this));
    sender_ = Socket::CreateSocket(fabric.node(source), TcpSocketFactory::GetTypeId());
    Simulator::ScheduleNow([this, address = InetSocketAddress(fabric.address(destination), port)] {
      sender_->Connect(address);
    });
    Simulator::Schedule(Seconds(kHandshakeTime + start_), [this] {
      sender_->SetSendCallback(MakeCallback(&Transfer::write, this));
      write(sender_, 0);
    });
  }

  [[nodiscard]] std::uint64_t delivered() const { return delivered_; }
  [[nodiscard]] double completion_time() const { return completion_time_; }

 private:
  void write(Ptr<Socket> socket, std::uint32_t /*room*/) {
    constexpr std::uint64_t kChunk = std::uint64_t{64} * (kMtu - kHeader);
    while (written_ < size_ && socket->GetTxAvailable() >= kChunk) {
      const auto bytes = static_cast<std::uint32_t>(std::min(size_ - written_, kChunk));
      socket->Send(Create<Packet>(bytes));
      written_ += bytes;
    }
  }

  void accept(Ptr<Socket> socket, const Address& /*from*/) {
    socket->SetRecvCallback(MakeCallback(&Transfer::read, this));
  }

  void read(Ptr<Socket> socket) {
    while (const Ptr<Packet> data = socket->Recv()) {
      delivered_ += data->GetSize();
    }
    if (delivered_ == size_) {
      completion_time_ = Simulator::Now().GetSeconds() - kHandshakeTime - start_;
    }
  }

  Ptr<Socket> listener_;
  Ptr<Socket> sender_;
  std::uint64_t size_ = 0;
  double start_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t delivered_ = 0;
  double completion_time_ = -1;
};
// NOLINTEND(*-value-param)

Figures measure(const Options& options) {
  configure_tcp(options);
  std::uint32_t hosts = 0;
  std::uint32_t nodes = 0;
  std::uint32_t cables = 0;
  std::uint16_t flows = 0;
  std::cin >> hosts >> nodes >> cables >> flows;
  Fabric fabric(hosts, nodes);
  for (std::uint32_t i = 0; i < cables; ++i) {
    std::uint32_t a = 0;
    std::uint32_t b = 0;
    double rate = 0;
    double delay = 0;
    std::cin >> a >> b >> rate >> delay;
    fabric.join(a, b, rate, delay, options);
  }
  std::deque<Transfer> transfers;
  for (std::uint16_t i = 0; i < flows; ++i) {
    transfers.emplace_back(fabric, std::cin, i + 1);
  }

  Figures figures;
  const double until = options.number("--until");
  const double samples = options.number("--queue-samples");
  const auto from = static_cast<std::uint32_t>(options.number("--queue-from"));
  const auto to = static_cast<std::uint32_t>(options.number("--queue-to"));
  for (int i = 0; i < samples; ++i) {
    Simulator::Schedule(Seconds(kHandshakeTime + (until * (i + 0.5) / samples)),
                        [&] { figures["mean_queue"] += fabric.queue(from, to) / samples; });
  }
  Simulator::Stop(Seconds(kHandshakeTime + until));
  const double seconds = tickwise::benchmark::seconds_of(Simulator::Run);

  figures["packet_hops"] = static_cast<double>(fabric.hops());
  figures["hops_per_second"] = figures["packet_hops"] / seconds;
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    figures[fmt::format("delivered_{}", i)] = static_cast<double>(transfers[i].delivered());
    figures[fmt::format("completion_time_{}", i)] = transfers[i].completion_time();
  }
  Simulator::Destroy();
  return figures;
}

}  // namespace

int main(int argc, char** argv) {
  return tickwise::benchmark::run(argc, argv,
                                  {{"--transport", "newreno"},
                                   {"--buffer", "100"},
                                   {"--ecn-threshold", "20"},
                                   {"--min-rto", "0.001"},
                                   {"--sack", "0"},
                                   {"--until", "1"},
                                   {"--queue-samples", "0"},
                                   {"--queue-from", "0"},
                                   {"--queue-to", "0"},
                                   {"--scheduler", "ns3::PriorityQueueScheduler"}},
                                  measure);
}
