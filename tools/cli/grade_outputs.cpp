#include "cli/grade_outputs.h"

#include "classroom/class_report.h"
#include "classroom/feedback.h"
#include "classroom/junit.h"
#include "classroom/platforms.h"
#include "result/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

GradeOutputs::GradeOutputs(const Invocation& call, const Course& course, const Store& store,
                           Grader& grader)
    : call_(call), options_(call.options), course_(course), store_(store), grader_(grader),
      exercises_(grader.exercises()) {
    if (!options_.gradebook.empty()) {
        gradebook_.emplace(options_.gradebook, options_.column, exercises_);
    }
}

std::vector<Result> GradeOutputs::conclude(Record& record) const {
    std::vector<Result> results;
    for (std::size_t i = 0; i < exercises_.size(); ++i) {
        const GradingTask task{record.handin.key, i};
        const std::optional<Result> result = record.marks[i].handedIn == Picked::State::Complete
                                                 ? grader_.matchingResult(task)
                                                 : store_.result(task.student, exercises_[i].id);
        takeResult(record.marks[i], result);
        results.push_back(result ? *result
                                 : grader_.refusal(task, {"It has not been graded yet"}, false));
    }
    std::map<std::string, std::string> files{
        {"feedback.html", feedbackPage(call_.kit, course_, record, results)}};
    for (const Result& result : results) {
        files[result.exercise + ".json"] = resultJson(result.forStudent());
    }
    Store::mirror(store_.folder() / "feedback" / record.handin.key, files);
    return results;
}

int GradeOutputs::write(std::vector<Record>& records, GradingSummary summary) {
    std::string suites;
    std::vector<Result> results;
    for (Record& record : records) {
        results = conclude(record);
        suites += junitSuite(record.handin.key, results);
        for (const std::string& note : record.notes(exercises_)) {
            summary.review.push_back(record.handin.key + ": " + note);
        }
    }
    if (const auto platform = platformNamed(options_.platform)) {
        detail::writeFile(options_.platformOut, platformResults(*platform, exercises_, results));
    }
    const MarkList marks = markListOf(records, exercises_);
    summary.changes = changesBetween(store_.lastMarks(), marks);
    summary.submissions = records.size();
    summary.folder = store_.folder();

    const auto save = [&](const char* name, const std::string& bytes) {
        detail::writeFile(store_.folder() / name, bytes);
    };
    save("grades.csv", gradesCsv(records, exercises_));
    save("junit.xml", junitDocument(suites));
    if (gradebook_) {
        summary.unmatched = gradebook_->fill(records, exercises_);
        save("gradebook.csv", gradebook_->bytes());
    }
    ClassReport page{course_, exercises_, records, summary.review, summary.changes};
    page.review.insert(page.review.end(), summary.unmatched.begin(), summary.unmatched.end());
    save("report.html", classReportPage(call_.kit, page, true));
    save("report-anonymous.html", classReportPage(call_.kit, page, false));
    store_.keep(marks);

    Invocation::print(options_.json ? gradingJson(summary) : textOf(summary));
    if (std::ranges::count(records, "review", &Record::status) > 0) {
        return exitIncomplete;
    }
    const bool failed = std::ranges::count(results, Verdict::Failed, &Result::verdict) > 0;
    return summary.layout == "one submission" && failed ? exitFault : exitPassed;
}

std::string GradeOutputs::textOf(const GradingSummary& summary) const {
    std::string text = fmt::format("\n{} ({}); {} judged in this run.\n",
                                   counted(summary.submissions, "submission"), summary.layout,
                                   counted(summary.judged, "result"));
    for (const auto& [title, lines] : {std::pair{"For review", &summary.review},
                                       {"Changed since the last run", &summary.changes},
                                       {"Not filled in the gradebook", &summary.unmatched}}) {
        text += lines->empty() ? "" : "\n" + call_.style.paint(Tone::Strong, title) + "\n";
        for (const std::string& line : *lines) {
            text += wrapped(line, 4).erase(0, 2);
        }
    }
    return text + fmt::format("\nWrote grades.csv, {}report.html and feedback/ in {}\n",
                              gradebook_ ? "gradebook.csv, " : "", oneLine(options_.out));
}

} // namespace gpulab
