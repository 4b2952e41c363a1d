// What `grade` writes once the judging is done: feedback, grades, reports and the summary.
#pragma once

#include "classroom/gradebook.h"
#include "classroom/grader.h"
#include "classroom/records.h"
#include "cli/commands.h"

namespace gpulab {

class GradeOutputs {
public:
    /// Reads the gradebook, if one is named, so that a fault in it shows before any judging.
    GradeOutputs(const Invocation& call, const Course& course, const Store& store, Grader& grader);

    /// Returns the exit status.
    int write(std::vector<Record>& records, GradingSummary summary);

private:
    /// Takes in a student's results, and writes what the student gets back.
    std::vector<Result> conclude(Record& record) const;
    std::string textOf(const GradingSummary& summary) const;

    const Invocation& call_;
    const Options& options_;
    const Course& course_;
    const Store& store_;
    Grader& grader_;
    const std::vector<Exercise>& exercises_;
    std::optional<Gradebook> gradebook_;
};

} // namespace gpulab
