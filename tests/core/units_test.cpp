#include "tickwise/core/units.hpp"

#include <cmath>

#include "throws.hpp"
#include "tickwise/core/time.hpp"

namespace tickwise {
namespace {

TEST(Units, ReadsWhatPeopleWrite) {
  const std::vector<std::pair<std::string_view, Quantity>> cases{
      {"100Gbps", {1e11, Dimension::rate}},    {"100 gbps", {1e11, Dimension::rate}},
      {"125MB/s", {1e9, Dimension::rate}},     {"125MBps", {1e9, Dimension::rate}},
      {"2.5Gbit/s", {2.5e9, Dimension::rate}}, {" 1.5us ", {1.5e-6, Dimension::time}},
      {"3\u00b5s", {3e-6, Dimension::time}},   {"2min", {120, Dimension::time}},
      {"1e3ms", {1, Dimension::time}},         {"150kB", {150e3, Dimension::size}},
      {"4KiB", {4096, Dimension::size}},       {"100pkt", {100, Dimension::packets}},
      {"30/min", {0.5, Dimension::frequency}}, {"12", {12, Dimension::none}}};
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(parse_quantity(text, "x"), expected) << text;
  }
}

TEST(Units, RefusesWhatIsUnclear) {
  for (const std::string_view text :
       {"", "fast", "10kb", "10G", "10GBPS", "1,5us", "1e999s", "5k"}) {
    EXPECT_TRUE(throws([&] { return parse_quantity(text, "latency"); }, "latency")) << text;
  }
  EXPECT_TRUE(throws([] { return value_in({1e9, Dimension::rate}, Dimension::time, "latency"); },
                     R"(latency must be a time, such as "1.5us", got a data rate (1Gbps))"));
}

TEST(Units, SizesAreWholeBytes) {
  EXPECT_EQ(to_bytes(parse_quantity("1.1kB", "size"), "size"), 1100_B);
  for (const double bad : {1.5, -1.0, 1e300, std::nan("")}) {
    EXPECT_TRUE(throws([&] { return to_bytes({bad}, "size"); }, "whole number of bytes"));
  }
}

TEST(Units, PrintsInASuitableUnit) {
  EXPECT_EQ(to_string(1.5_us), "1.5us");
  EXPECT_EQ(to_string(1_ns), "1ns");
  EXPECT_EQ(to_string(0_s), "0s");
  EXPECT_EQ(to_string(400_Gbps), "400Gbps");
  EXPECT_EQ(to_string(Duration::infinite()), "inf");
}

TEST(Timebase, RoundsToTheNearestTick) {
  const Timebase nanoseconds;
  EXPECT_EQ(nanoseconds.round(1.4_ns), Ticks{1});
  EXPECT_EQ(nanoseconds.round(1.6_ns), Ticks{2});
  EXPECT_EQ(nanoseconds.round(0.3_s), Ticks{300'000'000});
  EXPECT_EQ(nanoseconds.duration(Ticks{300'000'000}), 0.3_s);
  EXPECT_EQ(nanoseconds.round(Duration::infinite()), Ticks::never());
  EXPECT_EQ(nanoseconds.round(30 * 365 * 86400_s), Ticks{946'080'000'000'000'000});
}

TEST(Timebase, RefusesWhatItCannotCount) {
  const Timebase picoseconds(1_ps);
  EXPECT_TRUE(throws([&] { return picoseconds.round({-1e-20}); }, "negative"));
  EXPECT_TRUE(throws([&] { return picoseconds.round({std::nan("")}); }, "NaN"));
  EXPECT_TRUE(throws<TimeOverflowError>([&] { return picoseconds.round(1e7_s); }, "tick="));
  EXPECT_TRUE(throws([&] { return picoseconds.constant(0.1_ps, "the gap"); }, "tick="));
  EXPECT_TRUE(throws([] { return Timebase(0_s); }, "tick"));
}

}  // namespace
}  // namespace tickwise
