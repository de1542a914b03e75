#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace tickwise {

/// Physical time, as descriptions and results state it. The kernel counts `Ticks` instead.
struct Duration {
  double seconds = 0;

  static constexpr Duration infinite() { return {std::numeric_limits<double>::infinity()}; }
  friend constexpr auto operator<=>(Duration, Duration) = default;
  friend constexpr Duration operator+(Duration a, Duration b) { return {a.seconds + b.seconds}; }
  friend constexpr Duration operator*(double n, Duration d) { return {n * d.seconds}; }
};

struct Bytes {
  std::uint64_t count = 0;

  friend constexpr auto operator<=>(Bytes, Bytes) = default;
};

struct Rate {
  double bits_per_second = 0;

  [[nodiscard]] constexpr double bytes_per_second() const { return bits_per_second / 8; }
  friend constexpr auto operator<=>(Rate, Rate) = default;
};

enum class Dimension : std::uint8_t { none, time, size, rate, packets, frequency, time_per_byte };

/// A number in the base unit of its dimension: seconds, bytes, bits per second, packets, hertz or
/// seconds per byte.
struct Quantity {
  double value = 0;
  Dimension dimension = Dimension::none;

  friend constexpr bool operator==(Quantity, Quantity) = default;
};

/// Reads text such as "100Gbps", "1.5 us" or "4KiB". `what` names the value in errors.
Quantity parse_quantity(std::string_view text, std::string_view what);

/// The value of `quantity`, which must be of the `expected` dimension or a bare number.
double value_in(Quantity quantity, Dimension expected, std::string_view what);

/// The size that `quantity` states, which must be a whole number of bytes.
Bytes to_bytes(Quantity quantity, std::string_view what);

/// Short text in a unit that suits the magnitude, such as "1.5us", to six digits.
std::string to_string(Quantity quantity);
inline std::string to_string(Duration d) { return to_string({d.seconds, Dimension::time}); }
inline std::string to_string(Rate r) { return to_string({r.bits_per_second, Dimension::rate}); }

inline namespace literals {

// NOLINTBEGIN(bugprone-macro-parentheses): a suffix and a type cannot be parenthesised.
#define TICKWISE_LITERAL(suffix, Type, Value, scale)           \
  constexpr Type operator""##suffix(long double n) {           \
    return {static_cast<Value>(static_cast<double>(n) scale)}; \
  }                                                            \
  constexpr Type operator""##suffix(unsigned long long n) {    \
    return operator""##suffix(static_cast<long double>(n));    \
  }
// NOLINTEND(bugprone-macro-parentheses)

TICKWISE_LITERAL(_s, Duration, double, *1)
TICKWISE_LITERAL(_ms, Duration, double, / 1e3)
TICKWISE_LITERAL(_us, Duration, double, / 1e6)
TICKWISE_LITERAL(_ns, Duration, double, / 1e9)
TICKWISE_LITERAL(_ps, Duration, double, / 1e12)
TICKWISE_LITERAL(_Mbps, Rate, double, *1e6)
TICKWISE_LITERAL(_Gbps, Rate, double, *1e9)
#undef TICKWISE_LITERAL

constexpr Bytes operator""_B(unsigned long long n) { return {n}; }
constexpr Bytes operator""_kB(unsigned long long n) { return {n * 1'000}; }
constexpr Bytes operator""_MB(unsigned long long n) { return {n * 1'000'000}; }

}  // namespace literals
}  // namespace tickwise
