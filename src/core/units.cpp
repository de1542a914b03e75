#include "tickwise/core/units.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "core/formatted.hpp"
#include "core/require.hpp"

namespace tickwise {
namespace {

/// One of this unit is `times / over` base units. Dividing keeps "1.5us" the nearest double.
struct Unit {
  std::string_view name;
  Dimension dimension;
  double times = 1;
  double over = 1;
};

constexpr auto kPlainUnits = std::to_array<Unit>({
    {"", Dimension::none},
    {"fs", Dimension::time, 1, 1e15},
    {"ps", Dimension::time, 1, 1e12},
    {"ns", Dimension::time, 1, 1e9},
    {"us", Dimension::time, 1, 1e6},
    {"\u00b5s", Dimension::time, 1, 1e6},
    {"\u03bcs", Dimension::time, 1, 1e6},
    {"ms", Dimension::time, 1, 1e3},
    {"s", Dimension::time},
    {"min", Dimension::time, 60},
    {"h", Dimension::time, 3600},
    {"d", Dimension::time, 86400},
    {"pkt", Dimension::packets},
    {"pkts", Dimension::packets},
    {"/s", Dimension::frequency},
    {"/min", Dimension::frequency, 1, 60},
    {"/h", Dimension::frequency, 1, 3600},
});

constexpr auto kUnitsWithPrefixes = std::to_array<Unit>({
    {"B", Dimension::size},
    {"bit", Dimension::size, 1, 8},
    {"bps", Dimension::rate},
    {"b/s", Dimension::rate},
    {"bit/s", Dimension::rate},
    {"Bps", Dimension::rate, 8},
    {"B/s", Dimension::rate, 8},
    {"Hz", Dimension::frequency},
});

struct DimensionText {
  std::string_view noun;
  std::string_view unit;
  std::string_view example;
};

DimensionText text_of(Dimension dimension) {
  static constexpr auto kTexts = std::to_array<DimensionText>({
      {"a number", "", "1"},
      {"a time", "s", "1.5us"},
      {"a size", "B", "150kB"},
      {"a data rate", "bps", "100Gbps"},
      {"a count of packets", "pkt", "100pkt"},
      {"a frequency", "Hz", "5/s"},
      {"a time per byte", "s/B", "6ns/B"},
  });
  return kTexts.at(static_cast<std::size_t>(dimension));
}

std::optional<Unit> find_in(std::span<const Unit> units, std::string_view name) {
  const auto found = std::ranges::find(units, name, &Unit::name);
  return found == units.end() ? std::nullopt : std::optional(*found);
}

std::optional<Unit> find_unit(std::string_view name) {
  if (const auto plain = find_in(kPlainUnits, name)) {
    return plain;
  }
  if (name.ends_with("s/B")) {
    const auto time = find_in(kPlainUnits, name.substr(0, name.size() - 2));
    if (time && time->dimension == Dimension::time) {
      return Unit{name, Dimension::time_per_byte, time->times, time->over};
    }
  }
  // A prefix may be in either case, since nobody means millibytes. "b" and "B" differ.
  const std::size_t prefix = std::string_view("kmgtpKMGTP").find(name.front());
  double scale = 1;
  if (prefix != std::string_view::npos) {
    const bool binary = name.substr(1).starts_with('i');
    scale = std::pow(binary ? 1024 : 1000, (prefix % 5) + 1);
    name.remove_prefix(binary ? 2 : 1);
  }
  auto unit = find_in(kUnitsWithPrefixes, name);
  if (unit) {
    unit->times *= scale;
  }
  return unit;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

}  // namespace

Quantity parse_quantity(std::string_view text, std::string_view what) {
  const std::string_view body = trimmed(text);
  double number = 0;
  const auto [rest, status] = std::from_chars(body.data(), body.data() + body.size(), number);
  if (status != std::errc{}) {
    refuse(R"({} must be a number, alone or with a unit, got "{:.60}")", what, text);
  }
  const std::string_view name = trimmed(body.substr(static_cast<std::size_t>(rest - body.data())));
  if (name.starts_with(',')) {
    refuse(R"({} "{:.60}" is ambiguous; write it with a decimal point and no commas)", what, text);
  }
  const auto unit = find_unit(name);
  if (!unit) {
    refuse(R"({}: unknown unit "{:.60}" in "{:.60}"; units look like us, kB, KiB, Gbps and MB/s)",
           what, name, text);
  }
  return {number * unit->times / unit->over, unit->dimension};
}

double value_in(Quantity quantity, Dimension expected, std::string_view what) {
  if (quantity.dimension != expected && quantity.dimension != Dimension::none) {
    refuse(R"({} must be {}, such as "{}", got {} ({}))", what, text_of(expected).noun,
           text_of(expected).example, text_of(quantity.dimension).noun, to_string(quantity));
  }
  return quantity.value;
}

Bytes to_bytes(Quantity quantity, std::string_view what) {
  const double value = value_in(quantity, Dimension::size, what);
  const double whole = std::round(value);
  // "1.1kB" is a rounding error away from 1100.
  if (value >= 0 && value <= 0x1p53 && std::abs(value - whole) <= value * 0x1p-51) {
    return {static_cast<std::uint64_t>(whole)};
  }
  refuse("{} must be a whole number of bytes from 0 to 2^53, got {}", what, value);
}

std::string to_string(Quantity quantity) {
  auto [value, dimension] = quantity;
  std::string_view prefix;
  if (dimension == Dimension::time || dimension == Dimension::time_per_byte) {
    constexpr std::string_view kSmall = "munp";
    for (std::size_t i = 0; i < kSmall.size() && value != 0 && std::abs(value) < 0.9999995; ++i) {
      value *= 1000;
      prefix = kSmall.substr(i, 1);
    }
  } else if (dimension != Dimension::none && dimension != Dimension::packets) {
    constexpr std::string_view kLarge = "kMGTP";
    for (std::size_t i = 0; i < kLarge.size() && std::abs(value) >= 1000; ++i) {
      value /= 1000;
      prefix = kLarge.substr(i, 1);
    }
  }
  return std::isfinite(value) ? formatted("{:.6g}{}{}", value, prefix, text_of(dimension).unit)
                              : formatted("{}", value);
}

}  // namespace tickwise
