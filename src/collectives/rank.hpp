#pragma once

#include <atomic>
#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collectives/agenda.hpp"
#include "collectives/match_list.hpp"
#include "collectives/seating.hpp"
#include "net/loggp_costs.hpp"

namespace tickwise::collectives {

/// What all the ranks of a replay share.
struct Stage {
  std::vector<Job> jobs;
  Seating seating;
  std::uint64_t timeline_limit = 0;
  std::uint32_t most_nics = 1;
  net::ClientId client{};
  /// Under LogGP a rank's CPU and its NIC wait for each other, so ranks work the NICs themselves.
  std::shared_ptr<net::LogGPState> loggp{};
  // Relaxed: these order nothing, and are read to show progress or after the threads have joined.
  alignas(lockfree::kCacheSeparation) std::atomic<std::uint64_t> steps_done = 0;
  alignas(lockfree::kCacheSeparation) std::atomic<std::uint64_t> steps_recorded = 0;
};

// Messages to a rank.

/// Under LogGP, the first byte of a message. It takes the CPU and the NIC that it had at its
/// sender.
struct Arrival {
  std::uint32_t seat;
  std::uint32_t source;
  std::uint32_t tag;
  std::uint32_t serial;  ///< its place in the order of what its sender has done
  Bytes size;
  std::uint8_t cpu;
  std::uint8_t nic;
};
/// Under LogGP, a message above the eager limit has met its receive.
struct Taken {
  std::uint32_t seat;
  std::uint32_t destination;
  std::uint32_t serial;
};
struct Wake {
  std::uint32_t seat;
};
struct Done {
  std::uint32_t seat;
  std::uint32_t id;
};

class RankHost;

/// What a rank has of its host while it handles a message.
struct Scene {
  Context<RankHost>& context;
  Stage& stage;
  const Link<net::Send>& network;
  net::NicClocks* more_nics;  ///< after the first, which is the network's

  [[nodiscard]] net::NicClocks& nic(std::uint8_t number) const {
    return number == 0 ? stage.loggp->nics[context.index()] : more_nics[number - 1];
  }
};

/// Runs one cursor in simulated time. A step begins when its CPU is free. With one CPU, a step is
/// reported complete as it begins, since whatever follows must wait for that CPU anyway. That saves
/// an event, and is what LogGOPSim does.
class Rank final : private StepSink {
 public:
  Rank(Stage& stage, Seating::Occupant occupant, const Timebase& timebase);

  void start(const Scene& scene);
  void receive(const Scene& scene, const Arrival& arrival);
  void receive(const Scene& scene, Taken taken);
  void receive(const Scene& scene, Wake wake);
  void receive(const Scene& scene, Done done);
  void released(const Scene& scene, std::uint32_t destination, std::uint32_t tag);
  void delivered(const Scene& scene, std::uint32_t source, std::uint32_t tag, Bytes size);

  [[nodiscard]] bool is_done() const { return unfinished_ == 0; }
  [[nodiscard]] Ticks finish() const { return finish_; }
  [[nodiscard]] std::uint64_t messages_sent() const { return messages_; }
  [[nodiscard]] std::string waiting_for() const;
  void list_unreceived(std::vector<UnreceivedMessage>& all) const;
  [[nodiscard]] std::span<const StepReport> timeline() const {
    return timeline_ ? std::span(*timeline_) : std::span<StepReport>();
  }

 private:
  /// A step that has begun.
  struct Ticket {
    std::uint32_t id;
    std::uint32_t row;  ///< of the timeline
  };
  struct Sending {
    Ticket ticket;
    std::uint32_t tag;
    Ticks end;  ///< of its own work
  };
  struct Message {
    Bytes size;
    Ticks processed;
    std::uint32_t serial;
  };
  using Envelope = MatchList<Message, Wildcards::in_requests>::Entry;

  void take(const Step& step) override;
  void work(const Scene& scene);
  void begin(const Scene& scene, const Task& task);
  void send(const Scene& scene, const Task& task, Ticket ticket);
  void accept(const Scene& scene, const Task& arrival);
  void arrive(const Scene& scene, const Envelope& message);
  void match(const Scene& scene, Ticket receive, const Envelope& message);
  void complete(const Scene& scene, Ticket ticket, Ticks end);
  void release_followers(const Scene& scene, std::uint32_t id);
  std::uint32_t record(const Scene& scene, const Task& task);

  Ticks now_;
  Ticks wake_time_;
  Ticks finish_;
  std::uint32_t order_ = 0;
  std::uint32_t unfinished_ = 0;
  std::uint64_t messages_ = 0;
  std::uint32_t steps_ = 0;
  std::uint32_t seat_;
  Seating::Occupant occupant_;
  const Seating::Seat* seats_;  ///< of its job
  const Timebase* timebase_;
  const net::LogGPCosts* costs_;  ///< null under other models
  std::unique_ptr<Cursor> cursor_;
  std::unique_ptr<std::vector<StepReport>> timeline_;  ///< null once the replay has outgrown it
  boost::container::small_vector<Ticks, 1> cpus_;      ///< when each is free
  Agenda agenda_;
  MatchList<Ticket> receives_;
  MatchList<Message, Wildcards::in_requests> unexpected_;
  MatchList<Sending> sends_;
};

}  // namespace tickwise::collectives
