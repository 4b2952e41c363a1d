#include "authoring/verify.h"
#include "authoring/completeness.h"
#include "cli/commands.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

int runVerify(const Invocation& call) {
    const Options& given = call.options;
    const Course course = loadCourse(given.course);
    const std::vector<Exercise> exercises = course.named(given.ids);
    const std::map<std::string, VerifyPart> parts{{"files", VerifyPart::Files},
                                                  {"starter", VerifyPart::Starter},
                                                  {"solution", VerifyPart::Solution},
                                                  {"mistakes", VerifyPart::Mistakes},
                                                  {"alternatives", VerifyPart::Alternatives}};
    VerifyOptions options{.timed = !given.untimed,
                          .jobs = given.jobs > 0 ? given.jobs : std::min(usableCores(), 8U),
                          .seed = given.seed.value_or(freshSeed())};
    for (const std::string& name : given.parts) {
        options.parts.insert(parts.at(name));
    }

    std::vector<StatusRow> rows;
    for (const Exercise& exercise : exercises) {
        verify(call.kit, call.run, exercise, options, [&](const Verification& done) {
            rows.push_back({done.exercise, done.subject, done.status, done.problem});
            if (!given.json) {
                Invocation::print(fmt::format("  {}  {}: {}\n{}",
                                              statusText(done.status, call.style), done.exercise,
                                              oneLine(done.subject), indented(done.problem, 8)));
            }
        });
    }
    std::vector<std::string> warnings;
    for (const Exercise& exercise : exercises) {
        for (const std::string& warning : unmetPrerequisites(course, exercise)) {
            warnings.push_back(warning);
            call.tell(wrapped("warning: " + warning, 2));
        }
    }
    const auto count = [&](CheckStatus status) {
        return std::ranges::count(rows, status, &StatusRow::status);
    };
    Invocation::print(
        given.json ? statusRowsJson(rows, warnings)
                   : fmt::format("\n{} passed, {} failed, {} skipped\n", count(CheckStatus::Passed),
                                 count(CheckStatus::Failed), count(CheckStatus::NotRun)));
    return exitStatusOf(rows, exitFault);
}

} // namespace gpulab
