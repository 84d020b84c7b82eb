#pragma once

#include <atomic>
#include <cstddef>
#include <exception>

namespace cochlet::train {

/// Calls `body(index)` for each index below `count`, on all cores, starting them in order. The
/// first exception stops the rest from starting, and is thrown again here.
template <class Body>
void parallel_for(std::size_t count, const Body& body) {
  std::exception_ptr failure;
  std::atomic<bool> failed = false;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::size_t index = 0; index < count; ++index) {
    try {
      if (!failed) body(index);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace cochlet::train
