#include "authoring/verify.h"
#include "authoring/prerequisites.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"

#include <gpulab/base/process.h>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpulab {

namespace {

struct VerifyCommandOptions {
    std::vector<std::string> ids;
    std::set<VerifyPart> parts;
    std::optional<Language> language;
    bool untimed = false;
    bool strict = false;
    std::optional<unsigned> jobs;
    SeedOption seed;

    void declare(OptionParser parser) {
        parser.add("id", ids, "Exercises; all if none is named");
        parser.choice("--only", parts,
                      {VerifyPart::Files, VerifyPart::Starter, VerifyPart::Solution,
                       VerifyPart::Mistakes, VerifyPart::Alternatives},
                      "Verify only this part");
        declareLanguage(parser, language, "Verify only this language");
        parser.flag("--untimed", untimed, "Leave out the speed stage");
        parser.flag("--strict", strict, "Fail an exercise for advice on headings and counts too");
        parser.add("--jobs", jobs, "Untimed checks at once; by default one for each core")
            .between(1, 256);
        seed.declare(parser);
    }
};

int runVerify(const Invocation& call, const VerifyCommandOptions& given) {
    const Course course = loadCourse(call.course);
    const std::vector<Exercise> exercises = exercisesIn(course, given.ids, given.language);
    const VerifyOptions options{.parts = given.parts,
                                .language = given.language,
                                .timed = !given.untimed,
                                .strict = given.strict,
                                .jobs = given.jobs.value_or(std::min(usableCores(), 8U)),
                                .seed = given.seed.givenOrFresh()};
    std::vector<StatusRow> rows;
    std::vector<std::string> advice;
    for (const Exercise& exercise : exercises) {
        verify(call.kit, call.run, exercise, options, [&](const Verification& done) {
            rows.push_back({done.exercise, done.subject, done.status, done.problem});
            if (!call.json) {
                print(fmt::format("  {}  {}: {}\n{}", statusText(done.status, call.style),
                                  done.exercise, oneLine(done.subject), indented(done.problem, 8)));
            }
            if (!done.advice.empty()) {
                advice.push_back(
                    fmt::format("{}: {}: {}", done.exercise, done.subject, done.advice));
                if (!call.json) {
                    print(wrapped("advice: " + done.advice, 8));
                }
            }
        });
    }
    std::vector<std::string> warnings;
    for (const Exercise& exercise : exercises) {
        for (const std::string& warning : unmetPrerequisites(course, exercise)) {
            warnings.push_back(warning);
            call.printMessage(wrapped("warning: " + warning, 2));
        }
    }
    if (call.json) {
        warnings.insert(warnings.end(), advice.begin(), advice.end());
        print(statusRowsJson(rows, warnings));
    } else {
        const auto count = [&](CheckStatus status) {
            return std::ranges::count(rows, status, &StatusRow::status);
        };
        print(fmt::format("\n{} passed, {} failed, {} skipped\n", count(CheckStatus::Passed),
                          count(CheckStatus::Failed), count(CheckStatus::NotRun)));
    }
    return exitStatusOf(rows, exitFault);
}

} // namespace

void addVerifyCommand(CommandLine& line) {
    line.add("verify", "Test the course: starters, solutions and mistakes", runVerify);
}

} // namespace gpulab
