#include "tickwise/core/random.hpp"

#include <cmath>
#include <numbers>

namespace tickwise {
namespace {

/// log(x) for 0 < x <= 1. The standard's is not constexpr, and a table built by the compiler is
/// ready before any static initialiser and equal on every machine.
constexpr double constant_log(double x) {
  double halvings = 0;
  while (x < 0.7) {
    x *= 2;
    ++halvings;
  }
  const double z = (x - 1) / (x + 1);
  double series = 0;  // of atanh(z) / z
  for (int n = 25; n >= 1; n -= 2) {
    series = (series * z * z) + (1.0 / n);
  }
  return (2 * z * series) - (halvings * std::numbers::ln2);
}

constexpr detail::Ziggurat build_ziggurat() noexcept {
  // Where the tail starts, and the area of a layer, for 256 layers (Marsaglia and Tsang, 2000).
  constexpr double kTail = 7.69711747013104972;
  constexpr double kArea = 0.0039496598225815571993;
  detail::Ziggurat table{};
  table.width[0] = kTail + 1;  // the base layer, stretched to hold the area of the tail
  table.width[1] = kTail;
  table.height[1] = kArea / table.width[0];
  for (std::size_t layer = 2; layer < detail::Ziggurat::kLayers; ++layer) {
    table.height[layer] = table.height[layer - 1] + (kArea / table.width[layer - 1]);
    table.width[layer] = -constant_log(table.height[layer]);
  }
  table.height.back() = 1;
  for (std::size_t layer = 0; layer < detail::Ziggurat::kLayers; ++layer) {
    table.step[layer] = table.width[layer] * 0x1p-53;
  }
  return table;
}

constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15U;

}  // namespace

constinit const detail::Ziggurat detail::kExponentialZiggurat = build_ziggurat();

RandomStream::RandomStream(Seed seed, std::string_view name, std::uint64_t index) {
  std::uint64_t key = 0;
  const auto absorb = [&key](std::uint64_t word) { key = mix_bits((key + kGoldenRatio) ^ word); };
  absorb(seed.value);
  absorb(seed.replication);
  absorb(name.size());
  for (const char letter : name) {
    absorb(static_cast<unsigned char>(letter));
  }
  absorb(index);
  for (std::uint64_t& word : state_) {
    key += kGoldenRatio;
    word = mix_bits(key);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): it goes a level deeper once in about 80 draws
double RandomStream::exponential_edge(std::size_t layer, double x) {
  const auto& [width, height, step] = detail::kExponentialZiggurat;
  if (layer == 0) {
    return width[1] + exponential();  // the tail has no memory
  }
  const double y = height[layer] + (uniform() * (height[layer + 1] - height[layer]));
  return y < std::exp(-x) ? x : exponential();
}

void RandomStream::exponentials(std::span<double> samples, double mean) {
  const auto& [width, height, step] = detail::kExponentialZiggurat;
  RandomStream copy = *this;  // no call sees it, so it stays in registers
  for (double& sample : samples) {
    const std::uint64_t bits = copy();
    const std::size_t layer = bits % detail::Ziggurat::kLayers;
    double x = top_bits(bits) * step[layer];
    if (x >= width[layer + 1]) [[unlikely]] {
      *this = copy;
      x = exponential_edge(layer, x);
      copy = *this;
    }
    sample = mean * x;
  }
  *this = copy;
}

void RandomStream::normals(std::span<double> samples) {
  // Rejection from the exponential accepts three draws in four, and needs no logarithm. A draw
  // that is rejected is overwritten, so there is no branch to mispredict.
  for (std::size_t filled = 0; filled < samples.size();) {
    const double x = exponential();
    const bool is_accepted = 2 * exponential() >= (x - 1) * (x - 1);
    samples[filled] = std::copysign(x, std::bit_cast<double>((*this)()));
    filled += std::size_t{is_accepted};
  }
}

double RandomStream::normal() {
  double sample = 0;
  normals({&sample, 1});
  return sample;
}

}  // namespace tickwise
