#pragma once

#include <exception>
#include <new>
#include <string>

#include "tickwise/core/error.hpp"

namespace tickwise::detail {

/// Throws `cause` with `place` in front of its message. Our errors about values keep their type,
/// and a model's own exception is nested, once, in a `ModelError`.
[[noreturn]] inline void rethrow_located(const std::exception_ptr& cause,
                                         const std::string& place) {
  try {
    std::rethrow_exception(cause);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(place + error.what());
  } catch (const TimeOverflowError& error) {
    throw TimeOverflowError(place + error.what());
  } catch (const ModelError& error) {
    try {
      std::rethrow_if_nested(error);
      throw;
    } catch (...) {
      std::throw_with_nested(ModelError(place + error.what()));
    }
  } catch (const std::exception& error) {
    std::throw_with_nested(ModelError(place + error.what()));
  } catch (...) {
    std::throw_with_nested(ModelError(place + "an exception of an unknown type"));
  }
}

}  // namespace tickwise::detail
