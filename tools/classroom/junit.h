// Results as JUnit XML, for any CI.
#pragma once

#include "result/result.h"

namespace gpulab {

/// A <testsuite> with a case for each check that the student may see.
std::string junitSuite(const std::string& student, const std::vector<Result>& results);

/// The document around some of those.
std::string junitDocument(const std::string& suites);

} // namespace gpulab
