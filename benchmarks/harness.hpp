#pragma once

#include <fmt/format.h>
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace tickwise::benchmark {

/// The `--name=value` options of a benchmark binary, with their defaults.
class Options {
 public:
  Options(std::initializer_list<std::pair<const std::string, std::string>> defaults)
      : values_(defaults) {}

  void parse(std::span<char*> arguments) {
    for (const std::string argument : arguments) {
      const std::size_t equals = argument.find('=');
      const auto option = values_.find(argument.substr(0, equals));
      if (option == values_.end() || equals == std::string::npos) {
        throw std::invalid_argument(usage());
      }
      option->second = argument.substr(equals + 1);
    }
  }

  [[nodiscard]] const std::string& text(const std::string& name) const { return values_.at(name); }

  [[nodiscard]] double number(const std::string& name) const {
    char* end = nullptr;
    const double value = std::strtod(text(name).c_str(), &end);
    if (text(name).empty() || *end != '\0' || !(value >= 0) || value > 1e15) {
      throw std::invalid_argument(
          fmt::format("{} must be a number from 0 to 1e15, got \"{}\"", name, text(name)));
    }
    return value;
  }

  [[nodiscard]] std::uint32_t count(const std::string& name) const {
    if (number(name) < 1 || number(name) > 1e9) {
      throw std::invalid_argument(
          fmt::format("{} must be from 1 to 1e9, got {}", name, text(name)));
    }
    return static_cast<std::uint32_t>(number(name));
  }

 private:
  [[nodiscard]] std::string usage() const {
    std::string message = "the options, with their defaults, are";
    for (const auto& [name, value] : values_) {
      message += fmt::format(" {}={}", name, value);
    }
    return message;
  }

  std::map<std::string, std::string> values_;
};

/// Named results, printed as one JSON object.
using Figures = std::map<std::string, double>;

template <class Work>
double seconds_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

/// The body of `main`. Bad options exit with 2 and one line.
inline int run(int argc, char** argv, Options options, Figures (*measure)(const Options&)) {
  try {
    options.parse(std::span(argv, static_cast<std::size_t>(argc)).subspan(1));
    std::string fields;
    for (const auto& [name, value] : measure(options)) {
      fields += fmt::format("{}\"{}\": {}", fields.empty() ? "" : ", ", name, value);
    }
    fmt::print("{{{}}}\n", fields);
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", argv[0], error.what());
    return 2;
  }
}

}  // namespace tickwise::benchmark
