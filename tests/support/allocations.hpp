#pragma once

#include <cstddef>

namespace cochlet::test {

/// How often `operator new` has run.
std::size_t allocations();

}  // namespace cochlet::test
