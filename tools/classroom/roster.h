// The instructor's own files in the output folder: teams.csv and overrides.csv.
#pragma once

#include "classroom/handin.h"
#include "course/course.h"

namespace gpulab {

/// Whether `word` is that person's name, id or e-mail address, in any case.
bool names(const std::string& word, const Person& person);

/// The one handin that `word` names, by its key or by one of its people.
/// @throws UsageError if there is none, or more than one.
const Handin& handinNamed(const std::string& word, const std::vector<Handin>& handins);

/// Each row of `file` lists one team. Its last handin then stands for all of them.
void formTeams(const fs::path& file, std::vector<Handin>& handins);

struct Override {
    std::string student; ///< A handin's key.
    std::string exercise;
    double points = 0;
    std::string reason;
};

/// Adds a handin with no files for a student who is in no other. Writes the header if there is no
/// file, and never changes one. @throws UsageError naming the line.
std::vector<Override> readOverrides(const fs::path& file, const Course& course,
                                    std::vector<Handin>& handins);

} // namespace gpulab
