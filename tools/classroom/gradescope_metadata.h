// submission_metadata.yml, which says whose each folder of a Gradescope download is.
#pragma once

#include "classroom/handin.h"

#include <map>

namespace gpulab {

struct GradescopeEntry {
    std::vector<Person> submitters;
    DateTime time;
};

/// By the name of the submission's folder. @throws ReadError if it is not YAML, or breaks a limit.
std::map<std::string, GradescopeEntry> readGradescopeMetadata(std::string text);

} // namespace gpulab
