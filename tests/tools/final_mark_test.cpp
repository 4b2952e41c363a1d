// Lateness, its penalty, and points by hand.
#include "classroom/final_mark.h"
#include "support/program.h"

#include <fmt/format.h>

#include <random>

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// One student's attempts at an exercise of 10 points.
struct LateWork {
    /// `kernel` stands for the hash of the one file.
    Attempt& add(const std::string& kernel, Layout layout, const char* time = "") {
        exercise.attempts.push_back({.layout = layout,
                                     .fingerprint = kernel,
                                     .arrival = static_cast<int>(exercise.attempts.size()) + 1,
                                     .time = dateTimeIn(time),
                                     .files = {{"kernel.cl", kernel, "kernel.cl"}},
                                     .picked = {.files = {{"kernel.cl", kernel}}}});
        return exercise.attempts.back();
    }

    ExerciseMark mark(double score = 8) {
        const std::vector<std::vector<StudentIndex>> members(exercise.attempts.size(), {0});
        GradedWork work = workOf(exercise, members, {{0, 1}})[0];
        Deadline deadline = deadlineOf(exercise, work, rows, [&](auto&) { return outdated; });
        applyCutoff(exercise, members, work, deadline);
        graded = work.picked.files.at("kernel.cl");
        ExerciseMark mark{.points = score, .result = std::make_shared<Result>()};
        completeMark(mark, exercise,
                     handMarksOf(exercise, 0, {0, 1, 2}, given, [&](auto&) { return outdated; }),
                     latenessOf(exercise, work, work.picked.files, deadline));
        return mark;
    }

    TermExercise exercise{.id = "copy",
                          .maxScore = 10,
                          .due = {"2027-03-26 23:59:00", "Europe/Berlin"},
                          .late = {.graceMinutes = 15, .percentPerDay = 10, .cutoffDays = 3}};
    std::vector<ExtensionRow> rows;
    HandRows given;
    bool outdated = false;
    std::string graded;
};

} // namespace

TEST_CASE("late: a day ends at the due date's time, also when the clocks change") {
    // Berlin's go forward on 28 March, and back on 31 October.
    for (const auto& [due, time, days] : {std::tuple{"03-26 23:59", "03-27 00:14", 0},
                                          {"03-26 23:59", "03-27 00:14:01", 1},
                                          {"03-26 23:59", "03-28 23:59", 2},
                                          {"03-26 23:59", "03-29 00:30", 3},
                                          {"10-30 23:59", "10-31 23:30", 1},
                                          {"10-30 23:59", "11-01 00:00", 2}}) {
        INFO(time);
        const auto at = [](const char* text) {
            return parseDateTime(fmt::format("2027-{} Europe/Berlin", text));
        };
        CHECK(daysLate(secondsOf(at(time), ""), at(due), 15) == days);
    }
}

TEST_CASE("late: the penalty is that of counting the days one by one") {
    std::mt19937 random(19);
    for (int round = 0; round < 400; ++round) {
        const auto below = [&](int end) { return static_cast<int>(random() % end); };
        LateWork work;
        work.exercise.due = {"2027-03-01 00:00:00", "UTC"};
        const LatePolicy policy = work.exercise.late = {below(2) * below(120), 1.0 * below(60),
                                                        below(2) == 0, below(8) - 1};
        const int minutes = below(3) == 0 ? 1440 * below(9) + below(3) : below(9 * 1440);
        const int extension = below(3);
        const double score = below(21) / 2.0;
        const std::string time =
            fmt::format("2027-03-{} {}:{:02}", 1 + minutes / 1440, minutes / 60 % 24, minutes % 60);
        work.add("a", Layout::Blackboard, time.c_str());
        work.rows = {{.student = 0, .extension = Moment{.days = extension}}};
        INFO(round << ": " << time);

        double expected = score;
        const int over = minutes - 1440 * extension;
        for (int day = 0; over > policy.graceMinutes && 1440 * day < over; ++day) {
            expected -= (policy.ofEarned ? score : 10) * policy.percentPerDay / 100;
            expected = day == policy.cutoffDays ? 0 : std::max(expected, 0.0);
        }
        const ExerciseMark mark = work.mark(score);
        CHECK(mark.points.value() == Approx(expected).margin(1e-6));
        double sum = mark.items.empty() ? score : 0;
        for (const MarkItem& item : mark.items) {
            sum += item.points;
        }
        CHECK(sum == Approx(expected).margin(1e-6));
    }
}

TEST_CASE("late: an unknown time holds the mark only if it matters") {
    LateWork work;
    work.add("a", Layout::Canvas).files[0].markedLate = true;
    CHECK_CONTAINS(work.mark().holds.at(0), "\"handed in\" in extensions.csv");
    CHECK(work.mark(0).points == 0);

    work.rows = {{.exercise = "copy", .handedIn = Moment()}}; // Not for those known to be late.
    CHECK_FALSE(work.mark().points);
    work.rows = {{.student = 1, .handedIn = Moment{.days = 2}, .place = "extensions.csv:2"}};
    CHECK(work.mark().points == 6);
    work.outdated = true;
    CHECK_CONTAINS(work.mark().holds.at(0), "extensions.csv:2 has the time of an earlier attempt");

    work.rows.clear();
    work.exercise.late = {.cutoffDays = 0};
    CHECK(work.mark().points == 0);
    work.exercise.late = {};
    CHECK(work.mark().points == 8);
    CHECK(work.mark().items.empty());

    LateWork folders;
    folders.add("a", Layout::Folders);
    CHECK_FALSE(folders.mark().points);
    folders.rows = {{.exercise = "copy", .handedIn = Moment()}};
    CHECK(folders.mark().points == 8);
}

TEST_CASE("late: only the graded files count, from when they first came") {
    LateWork work;
    work.add("a", Layout::Blackboard, "2027-03-26 20:00");
    work.add("a", Layout::Blackboard, "2027-03-28 20:00");
    CHECK(work.mark().points == 8);
    work.add("b", Layout::Blackboard, "2027-03-28 21:00");
    CHECK(work.mark().points == 6);

    LateWork report;
    report.add("a", Layout::Canvas).markedLate = true; // But its kernel is not.
    CHECK(report.mark().points == 8);

    LateWork moodle;
    moodle.add("a", Layout::Moodle, "2027-03-28 20:00").earlierTime = {"2027-03-26 20:00:00"};
    CHECK_FALSE(moodle.mark().points);
}

TEST_CASE("late: an attempt after the cut-off does not replace one before it") {
    LateWork work;
    work.add("a", Layout::Blackboard, "2027-03-26 20:00");
    work.add("b", Layout::Blackboard, "2027-03-27 20:00");
    work.add("c", Layout::Blackboard, "2027-03-30 20:00");
    CHECK(work.mark().points == 7);
    CHECK(work.graded == "b");
    work.rows = {{.student = 1, .extension = Moment{.days = 2}}}; // A teammate's.
    CHECK(work.mark().points == 6);
    CHECK(work.graded == "c");

    LateWork canvas;
    canvas.add("a", Layout::Canvas);
    canvas.add("b", Layout::Canvas).files[0].markedLate = true;
    CHECK_FALSE(canvas.mark(0).points); // The first may be the one that counts.
    canvas.rows = {{.student = 0, .handedIn = Moment{.days = 4}}};
    CHECK(canvas.mark().points == 8);
    CHECK(canvas.graded == "a");
}

TEST_CASE("by hand: parts are the team's, and an adjustment is one student's") {
    LateWork work;
    work.exercise.byHand = {{"report", 10}};
    work.add("a", Layout::Blackboard, "2027-03-27 20:00");
    CHECK(work.mark().holds == Words{"points.csv has no points yet for report"});

    work.given[{1, "copy"}] = {{{{"report", 5}}, -1, "Missed the lab", "points.csv:2"}};
    CHECK(breakdownText(work.exercise, work.mark(), true) ==
          "Automatic checks: 8 / 10. report: 5 / 10. Before the late penalty: 13 / 20. "
          "1 day late: -2. Mark: 11 / 20");
    CHECK(breakdownText(work.exercise, work.mark(), false) == "report: 5 / 10");
    work.outdated = true;
    CHECK_CONTAINS(work.mark().holds.at(0), "points.csv:2 is for an earlier attempt");
    work.outdated = false;

    work.given[{2, "copy"}] = {{{{"report", 6}}}};
    CHECK_CONTAINS(work.mark().holds.at(0), "teammates have different points");
    work.given[{0, "copy"}] = {{{{"report", 7}}}, {{}, -2, "Why"}};
    CHECK(work.mark().points == 11);
    CHECK(work.mark(0).points == 3);
    work.given[{0, "copy"}][1].adjustment = -20;
    CHECK(work.mark().points == 0);

    work.given.clear();
    work.exercise.late.cutoffDays = 0;
    CHECK(work.mark().points == 0);
}

TEST_CASE("course: a late policy and parts by hand are read, and written again") {
    const Lab lab;
    const auto courseWith = [&](const std::string& text) {
        writeFile(lab.course() / "exercises/course.toml", text);
        return loadCourse(lab.course());
    };
    const std::string head = "format = 1\ntitle = \"T\"\n[late]\npercent-per-day = 12.5\n"
                             "cutoff-days = 0\n[[exercise]]\npath = \"unit/copy\"\n";
    const Course course = courseWith(head + "by-hand = [{ name = \"report\", points = 2 }]\n");
    const Exercise again = courseWith(courseFileOf(course, course.exercises)).exercises[0];
    CHECK((again.late == LatePolicy{.percentPerDay = 12.5, .cutoffDays = 0}));
    CHECK((again.byHand == std::vector<HandPart>{{"report", 2}}));
    const Exercise exempt = courseWith(head + "late = {}\n").exercises[0];
    CHECK_FALSE(exempt.late.deducts());
    CHECK(rubricText(exempt.rubric) == rubricText(again.rubric));
    for (const auto& [line, cause] :
         {std::pair{"late = { per-day = 1 }", "'late.per-day' is not known"},
          {"late = { percent-per-day = 101 }", "from 0 to 100"},
          {"by-hand = [{ name = \"Comment\", points = 1 }]", "already a column"}}) {
        CHECK_CONTAINS(messageOf([&, text = line] { courseWith(head + text + "\n"); }), cause);
    }
}
