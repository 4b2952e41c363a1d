// extensions.csv, in which the instructor gives a student more time, or says when work came in.
#pragma once

#include "classroom/dates.h"
#include "classroom/instructor_table.h"
#include "classroom/students.h"

namespace gpulab {

constexpr const char* extensionsTemplate =
    "student,exercise,extension,handed in,note\n"
    "# An extension is a number of days or a new due date. With * as the exercise it is for all.\n"
    "# Under handed in write a date or the days after the usual due date if the download has no "
    "time.\n"
    "# Students do not see the note. A row that begins with # is ignored. Here are examples.\n"
    "# jdoe,matmul-tiled,3 days,,Was ill\n"
    "# aroe,matmul-tiled,,2 days late,\n"
    "# cng,matmul-tiled,,on time,Came by mail\n";

/// A date, or else so many days after an exercise's due date.
struct Moment {
    DateTime date;
    int days = 0;
};

struct ExtensionRow {
    std::optional<StudentIndex> student; ///< Without one, it is for all whose time is unknown.
    std::string exercise;                ///< Empty for all.
    std::optional<Moment> extension, handedIn;
    std::string place; ///< Its file and line.
    std::string row;   ///< Changes when what the row says does.
};

/// @throws UsageError naming the line.
std::vector<ExtensionRow> readExtensions(const std::filesystem::path& file, const Maxima& maxima,
                                         const Students& students);

} // namespace gpulab
