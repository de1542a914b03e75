#include <boost/math/distributions/students_t.hpp>

#include "tickwise/core/statistics.hpp"

namespace tickwise {

double student_factor(std::size_t samples) {
  return quantile(boost::math::students_t(static_cast<double>(samples - 1)), 0.975);
}

}  // namespace tickwise
