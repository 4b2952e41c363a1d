// Copies exercises of one course into another, with all that they need to stand there.
#pragma once

#include "course/course.h"
#include "report/json.h"

namespace gpulab {

struct BorrowOptions {
    std::vector<std::string> ids;
    std::string unit; ///< Empty for the unit that each has in the lender.
    bool withPrerequisites = false;
};

struct BorrowOutcome {
    FolderChanges changes;
    std::vector<std::string> paths; ///< The `<unit>/<id>` of each, in the lender's order.
};

/// If `root` holds no course, one is started. No file is replaced, and on failure nothing changes.
/// Prerequisites and links that lead to an exercise that the course lacks are taken out, with a
/// warning. An exercise that was borrowed without its solution gets that. @throws UsageError
BorrowOutcome borrowExercises(const Course& lender, const fs::path& root,
                              const BorrowOptions& options);

} // namespace gpulab
