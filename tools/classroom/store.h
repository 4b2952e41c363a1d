// The output folder of `gpulab grade`. docs/grading.md shows its layout.
#pragma once

#include "course/submission.h"
#include "result/result.h"

namespace gpulab {

/// "student/exercise" to the points that stand, or to nothing while they are held.
using MarkList = std::map<std::string, std::optional<double>>;

/// The content of a new state/seed.json.
std::string freshSeedFile();

class Store {
public:
    /// Makes the folder, closed to other users, if it is not there. @throws MachineError
    explicit Store(const fs::path& folder);

    const fs::path& folder() const { return folder_; }
    fs::path state(const std::string& name) const { return folder_ / "state" / name; }
    fs::path filesOf(const std::string& student, const std::string& exercise) const {
        return folder_ / "submissions" / exercise / student;
    }

    /// The class's secret seed, drawn on the first call. @throws UsageError if its file is bad.
    std::uint64_t seed() const;

    /// Nothing if there is none, or it is damaged. @throws UsageError if a newer gpulab wrote it.
    std::optional<Result> result(const std::string& student, const std::string& exercise) const;
    void keep(const std::string& student, const Result& result) const;

    /// Makes `folder` hold just these files, and touches none that is right already.
    static void mirror(const fs::path& folder, const std::map<std::string, std::string>& files);

    /// Those of the last run that got to its end.
    MarkList lastMarks() const;
    void keep(const MarkList& marks) const;

    /// Removes what a killed run was writing.
    void removePartialFiles() const;

private:
    fs::path resultFile(const std::string& student, const std::string& exercise) const {
        return folder_ / "results" / student / (exercise + ".json");
    }

    fs::path folder_;
};

} // namespace gpulab
