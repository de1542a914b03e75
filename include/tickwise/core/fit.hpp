#pragma once

#include <map>
#include <string>
#include <vector>

namespace tickwise {

/// A named distribution that was tried on some samples. It has their mean.
struct FitCandidate {
  std::string family;  ///< such as "LogNormal"
  std::map<std::string, double> parameters;
  double distance = 0;  ///< the largest gap between its CDF and that of the samples
  /// The gap is below 0.01 or within chance, and its variance is near that of the samples.
  bool fits = false;
};

struct Fit {
  /// The simplest of those that fit comes first, and the others follow by distance.
  std::vector<FitCandidate> candidates;
  double correlation = 0;  ///< between successive samples, which no candidate has
};

/// `samples` are at least two numbers that are not negative, in the order that they were seen.
Fit fit(std::vector<double> samples);

}  // namespace tickwise
