#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>

namespace tickwise {

/// Selects one sample path of a model. Replications of one seed are independent.
struct Seed {
  std::uint64_t value = 0;
  std::uint64_t replication = 0;
};

/// Scrambles 64 bits, one to one: the SplitMix64 finaliser (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

namespace detail {

__extension__ using Uint128 = unsigned __int128;

/// Covers exp(-x) with 256 stacked rectangles of equal area (Marsaglia and Tsang, 2000).
struct Ziggurat {
  static constexpr std::size_t kLayers = 256;
  std::array<double, kLayers + 1> width;   ///< of each layer, from the base upwards
  std::array<double, kLayers + 1> height;  ///< exp(-width)
  std::array<double, kLayers> step;        ///< width / 2^53, which saves a multiplication
};
extern const Ziggurat kExponentialZiggurat;

}  // namespace detail

/// Random numbers that depend only on a seed and a name: xoshiro256++ (Blackman and Vigna, 2021).
/// It is also a standard uniform random bit generator.
class RandomStream {
 public:
  using result_type = std::uint64_t;

  /// `index` tells apart the members of a family of streams that share a name.
  RandomStream(Seed seed, std::string_view name, std::uint64_t index = 0);

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17U;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// Uniform on [0, 1).
  double uniform() { return top_bits((*this)()) * 0x1p-53; }

  /// Uniform on 0 to `bound` - 1. The bias is below `bound` / 2^64.
  std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>((detail::Uint128{(*this)()} * bound) >> 64U);
  }

  /// Exponential with mean 1.
  [[gnu::always_inline]] double exponential() {  // NOLINT(misc-no-recursion): see exponential_edge
    const auto& width = detail::kExponentialZiggurat.width;
    const std::uint64_t bits = (*this)();
    const std::size_t layer = bits % detail::Ziggurat::kLayers;
    const double x = top_bits(bits) * detail::kExponentialZiggurat.step[layer];
    if (x < width[layer + 1]) [[likely]] {
      return x;
    }
    return exponential_edge(layer, x);
  }

  /// The same as `mean * exponential()` for each in turn, but faster.
  void exponentials(std::span<double> samples, double mean);

  /// Normal with mean 0 and variance 1.
  double normal();
  /// The same as `normal()` for each in turn, but faster.
  void normals(std::span<double> samples);

 private:
  static double top_bits(std::uint64_t bits) {
    return static_cast<double>(static_cast<std::int64_t>(bits >> 11U));
  }
  double exponential_edge(std::size_t layer, double x);

  std::array<std::uint64_t, 4> state_{};
};

}  // namespace tickwise
