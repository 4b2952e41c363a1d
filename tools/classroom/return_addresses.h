// Moodle and Canvas take feedback back in a zip file, and deliver each entry by its name. This says
// which names to use, and who will then read each.
#pragma once

#include "classroom/students.h"
#include "classroom/term.h"

namespace gpulab {

struct ReturnAddress {
    std::string name; ///< A folder's for Moodle, and a file's for Canvas.
    std::vector<StudentIndex> readers;
    bool mayReachOthers = false; ///< It looks like a group's, and its members are not known.
};

/// The name under which the platform takes feedback for this handin, or "" if it has none.
std::string returnNameOf(const Handin& handin, Layout layout);

/// `members` has those of each attempt, and `participants` the worksheet's numbers, if any.
std::vector<ReturnAddress> moodleAddresses(const TermExercise& exercise,
                                           const std::vector<std::vector<StudentIndex>>& members,
                                           const Students& students,
                                           const std::map<StudentIndex, Person>& participants);

std::vector<ReturnAddress> canvasAddresses(const TermExercise& exercise,
                                           const std::vector<std::vector<StudentIndex>>& members,
                                           const Students& students);

} // namespace gpulab
