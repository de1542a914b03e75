#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "tickwise/core/units.hpp"

namespace tickwise::collectives {

inline constexpr std::int64_t kMaxRanks = 2'000'000;
/// As the peer or the tag of a receive, it matches all.
inline constexpr std::uint32_t kAny = std::numeric_limits<std::uint32_t>::max();

enum class Buffer : std::uint8_t { input, output, scratch };

/// A position in one of a rank's buffers, in elements.
struct Place {
  Buffer buffer = Buffer::input;
  std::uint64_t offset = 0;
};

/// One thing for one rank to do. A replay counts an element as a byte, and ignores the places.
struct Step {
  enum class Kind : std::uint8_t {
    send,     ///< from `source` to `peer`
    receive,  ///< from `peer` into `target`; messages with one source and tag match in order
    compute,
    copy,
    reduce,  ///< combines `source` into `target`
  };

  Kind kind = Kind::compute;
  std::uint8_t cpu = 0;
  std::uint8_t nic = 0;
  bool source_is_first = false;    ///< of the operands of a reduction
  bool reports_beginning = false;  ///< other steps wait for `Cursor::begin`
  std::uint32_t id = 0;            ///< the cursor's name for it
  std::uint32_t peer = 0;
  std::uint32_t tag = 0;
  std::uint64_t count = 0;
  Duration time{};  ///< of the CPU, for the last three kinds
  Place source{};
  Place target{};
};

/// Takes the steps that have become ready. It must not call the cursor back.
class StepSink {
 public:
  virtual void take(const Step& step) = 0;

 protected:
  ~StepSink() = default;
};

/// One rank's position in a schedule. Ready steps may run in any order, and the rank has finished
/// when all that it was given are complete.
class Cursor {
 public:
  Cursor() = default;
  Cursor(const Cursor&) = delete;
  Cursor& operator=(const Cursor&) = delete;
  virtual ~Cursor() = default;

  virtual void start(StepSink& ready) = 0;
  virtual void begin(std::uint32_t /*id*/, StepSink& /*ready*/) {}
  virtual void complete(std::uint32_t id, StepSink& ready) = 0;
};

/// What every rank does. It is immutable, and must outlive its cursors.
class Schedule {
 public:
  /// No step goes beyond these.
  struct Extent {
    std::uint32_t ranks = 1;
    std::uint32_t cpus = 1;
    std::uint32_t nics = 1;
    std::uint64_t largest_message = 0;
  };

  Schedule() = default;
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  virtual ~Schedule() = default;

  [[nodiscard]] virtual Extent extent() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Cursor> cursor(std::uint32_t rank) const = 0;
};

}  // namespace tickwise::collectives
