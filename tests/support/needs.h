// What a test may need of the machine. A tag such as [needs-ranks] declares it, and main.cpp
// looks before the test runs.
#pragma once

#include <string>

namespace gpulab::test {

/// What to install or allow so that `need` is met, or "" if it is met.
/// @throws std::invalid_argument if there is no such need.
std::string lackOf(const std::string& need);

} // namespace gpulab::test
