// The output folder of `gpulab grade`. docs/grading.md shows its layout.
#pragma once

#include "course/submission.h"
#include "report/json_document.h"
#include "result/result.h"

namespace gpulab {

/// "student/exercise" to the points that stand, or to nothing while they are held.
using MarkList = std::map<std::string, std::optional<double>>;

/// The content of a new state/seed.json.
std::string freshSeedFile();

class Store {
public:
    /// Writes nothing. @throws UsageError if the seed's file is bad.
    explicit Store(const fs::path& folder);

    const fs::path& folder() const { return folder_; }
    fs::path state(const std::string& name) const { return folder_ / "state" / name; }

    /// Whether `grade` has stored anything there.
    bool exists() const;

    /// Makes the folder, closed to other users, if it is not there. @throws MachineError
    void create() const;

    /// The class's secret seed. A new one lasts only if it is kept.
    std::uint64_t seed() const { return seed_; }
    void keepSeed() const;

    /// Relative to the folder.
    static std::string resultPath(const std::string& student, const std::string& exercise) {
        return "results/" + student + "/" + exercise + ".json";
    }

    /// Nothing if there is none, or it is damaged. @throws UsageError if a newer gpulab wrote it.
    std::optional<Result> result(const std::string& student, const std::string& exercise) const;
    void keep(const std::string& student, const Result& result) const;

    /// The details of a graded result's page. They are null if there are none that can be read:
    /// the page then has the verdict alone.
    Json details(const Result& result) const;
    void keepDetails(const Result& result, const Json& details) const;
    void removeDetailsOfAllBut(const std::vector<const Result*>& results) const;

    /// Those of the last run that got to its end.
    MarkList lastMarks() const;
    void keep(const MarkList& marks) const;

private:
    fs::path folder_;
    std::uint64_t seed_;
};

} // namespace gpulab
