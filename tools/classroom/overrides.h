// overrides.csv, in which the instructor sets marks by hand.
#pragma once

#include "classroom/instructor_table.h"
#include "classroom/students.h"

namespace gpulab {

constexpr const char* overridesTemplate =
    "student,exercise,points,reason\n"
    "# A row sets the whole mark of one student. That student sees the reason.\n"
    "# To add or take off points use points.csv.\n"
    "# A row that begins with # is ignored. Here is an example.\n"
    "# jdoe,matmul-tiled,8,Shown in the lab\n";

struct Override {
    double points = 0;
    std::string reason;
    std::string place; ///< Its file and line.
    std::string row;   ///< Changes when what the row says does.
};

/// By student and exercise.
using Overrides = std::map<std::pair<StudentIndex, std::string>, Override>;

/// @throws UsageError naming the line.
Overrides readOverrides(const std::filesystem::path& file, const Maxima& maxima,
                        const Students& students);

} // namespace gpulab
