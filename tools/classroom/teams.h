// teams.csv, in which the instructor lists who shares their marks.
#pragma once

#include "classroom/students.h"
#include "course/course.h"

namespace gpulab {

constexpr const char* teamsTemplate =
    "# A row lists the students of one team. They share their marks.\n"
    "# It is for all exercises unless it names some.\n"
    "# A row that begins with # is ignored. Here are examples.\n"
    "# jdoe,aroe\n"
    "# matmul-tiled,cng,doz,efox\n";

/// The teams for one exercise. A row lists a team's members, and holds for every exercise unless it
/// names some. Under a header with a column "team", rows that have the same team are one.
/// @throws UsageError naming the line.
std::vector<std::vector<StudentIndex>> readTeams(const fs::path& file, const std::string& exercise,
                                                 const Course& course, const Students& students);

} // namespace gpulab
