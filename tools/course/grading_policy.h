// What a course adds to a verdict when a class is graded: a late policy, and points given by hand.
// No verdict depends on either.
#pragma once

#include "course/toml_table.h"

namespace gpulab {

struct LatePolicy {
    static constexpr int noCutoff = -1;

    int graceMinutes = 0;
    double percentPerDay = 0;  ///< For each day that has begun since the due date.
    bool ofEarned = false;     ///< The percentage is of the points earned, not of the maximum.
    int cutoffDays = noCutoff; ///< Work that is later than this earns nothing.

    bool deducts() const { return percentPerDay > 0 || cutoffDays != noCutoff; }
    bool refuses(int daysLate) const { return cutoffDays != noCutoff && daysLate > cutoffDays; }

    /// What is left of `points`, in an exercise of `maximum` points.
    double pointsLeft(double points, double maximum, int daysLate) const;

    bool operator==(const LatePolicy&) const = default;
};

/// A part of a rubric that a person marks, such as a report.
struct HandPart {
    std::string name;
    double points = 0;

    bool operator==(const HandPart&) const = default;
};

double pointsOf(const std::vector<HandPart>& parts);

/// The key `late` of `table`, which replaces all of `fallback` if it is there.
LatePolicy readLatePolicy(const TomlTable& table, const LatePolicy& fallback);

/// The key `by-hand` of `table`.
std::vector<HandPart> readHandParts(const TomlTable& table);

/// Both, as keys of an entry in course.toml.
std::string gradingPolicyText(const LatePolicy& late, const std::vector<HandPart>& parts);

} // namespace gpulab
