#include "classroom/final_mark.h"

#include "classroom/names.h"
#include "result/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace gpulab {

namespace {

/// Percentages leave tails such as 6.999999999999999.
double withoutTail(double points) {
    return std::round(points * 1e6) / 1e6;
}

std::vector<const HandRow*> handRowsOf(const std::vector<StudentIndex>& students,
                                       const std::string& exercise, const HandRows& rows) {
    std::vector<const HandRow*> found;
    for (const StudentIndex student : students) {
        if (const auto theirs = rows.find({student, exercise}); theirs != rows.end()) {
            for (const HandRow& row : theirs->second) {
                found.push_back(&row);
            }
        }
    }
    return found;
}

std::string unknownTimeHold(const TermExercise& exercise, const WorkLateness& late) {
    if (!late.outdatedRow.empty()) {
        return baseNameOf(late.outdatedRow) + " has the time of an earlier attempt. Write the new "
                                              "one there, or change the note to let it stand";
    }
    const bool marked = late.shown.status == Lateness::Status::Late;
    return fmt::format("{}, and the late policy depends on it. Write it under \"handed in\" in "
                       "extensions.csv{}",
                       marked ? "it is not known how late the graded files were"
                              : "it is not known when the graded files were handed in",
                       exercise.due.known() ? "" : ", in days unless you give --due");
}

std::string penaltyLabel(const LatePolicy& policy, const WorkLateness& late) {
    if (policy.refuses(late.leastDays)) {
        return "Handed in after the cut-off";
    }
    return fmt::format("{}{} late", late.leastDays < late.mostDays ? "At least " : "",
                       counted(late.leastDays, "day"));
}

} // namespace

HandMarks handMarksOf(const TermExercise& exercise, StudentIndex student,
                      const std::vector<StudentIndex>& team, const HandRows& rows,
                      const std::function<bool(const HandRow&)>& isOutdated) {
    const std::vector<const HandRow*> own = handRowsOf({student}, exercise.id, rows);
    HandMarks marks;
    std::vector<const HandRow*> used;
    const auto commentOf = [&](const HandRow* row) {
        const bool isFirstUse = std::ranges::count(used, row) == 0;
        if (isFirstUse) {
            used.push_back(row);
        }
        return isFirstUse ? row->comment : "";
    };
    // These come first, so that a comment beside an adjustment stays with it.
    for (const HandRow* row : own) {
        if (row->adjustment) {
            marks.adjustments.push_back(
                {MarkItem::Kind::Adjustment, "Adjustment", *row->adjustment, 0, commentOf(row)});
        }
    }
    std::vector<std::string> missing;
    for (const HandPart& part : exercise.byHand) {
        const auto lacksIt = [&](const HandRow* row) { return !row->parts.contains(part.name); };
        std::vector<const HandRow*> giving =
            std::ranges::all_of(own, lacksIt) ? handRowsOf(team, exercise.id, rows) : own;
        std::erase_if(giving, lacksIt);
        if (giving.empty()) {
            missing.push_back(part.name);
            continue;
        }
        const double points = giving[0]->parts.at(part.name);
        if (std::ranges::any_of(giving, [&](auto r) { return r->parts.at(part.name) != points; })) {
            marks.holds.push_back(fmt::format(
                "teammates have different points for {}, so this student needs a row in points.csv",
                part.name));
            continue;
        }
        const std::string comment = commentOf(giving[0]);
        // The reason for a teammate's adjustment is theirs alone.
        marks.parts.push_back({MarkItem::Kind::ByHand, part.name, points, part.points,
                               giving[0]->adjustment ? "" : comment});
    }
    if (!missing.empty()) {
        marks.holds.push_back(
            fmt::format("points.csv has no points yet for {}", fmt::join(missing, ", ")));
    }
    for (const HandRow* row : used) {
        if (isOutdated(*row)) {
            marks.holds.push_back(baseNameOf(row->place) +
                                  " is for an earlier attempt. Change its points, or change its "
                                  "comment to let it stand");
        }
    }
    return marks;
}

void completeMark(ExerciseMark& mark, const TermExercise& exercise, const HandMarks& hand,
                  const WorkLateness& late) {
    const LatePolicy& policy = exercise.late;
    const bool byHand = !hand.parts.empty() || !hand.adjustments.empty();
    mark.late = late.shown;
    mark.extendedTo = late.extendedTo;
    if (mark.override && byHand) {
        mark.notes.emplace_back("overrides.csv sets the whole mark, so points.csv does not count");
    }
    if (mark.override || (!mark.result && !byHand)) {
        return;
    }
    mark.isPenalized = policy.deducts() && late.leastDays > 0;
    const double judged = mark.points.value_or(0);
    double before = judged;
    for (const MarkItem& part : hand.parts) {
        before += part.points;
    }
    if (!policy.refuses(late.leastDays)) { // Nobody need read a report that earns nothing.
        std::ranges::copy(hand.holds, std::back_inserter(mark.holds));
    }
    const double maximum = exercise.maxPoints();
    const double atStake = mark.holds.empty() ? before : maximum;
    const bool mayBeRefused = policy.refuses(late.mostDays) && !policy.refuses(late.leastDays);
    if ((mayBeRefused && late.replacesWork) ||
        policy.pointsLeft(atStake, maximum, late.leastDays) >
            policy.pointsLeft(atStake, maximum, late.mostDays)) {
        mark.holds.push_back(unknownTimeHold(exercise, late));
    }

    const double after = policy.pointsLeft(before, maximum, late.leastDays);
    const bool deducted = policy.refuses(late.leastDays) || after < before;
    if (byHand || deducted) {
        mark.items = {{MarkItem::Kind::Judged, "Automatic checks", judged, exercise.maxScore}};
        std::ranges::copy(hand.parts, std::back_inserter(mark.items));
    }
    if (deducted) {
        mark.items.push_back(
            {MarkItem::Kind::Late, penaltyLabel(policy, late), withoutTail(after - before)});
        if (late.replacesWork && !policy.refuses(late.leastDays)) {
            mark.notes.emplace_back("a late attempt has replaced an earlier one");
        }
    }
    double total = after;
    for (const MarkItem& adjustment : hand.adjustments) {
        mark.items.push_back(adjustment);
        total += adjustment.points;
    }
    if (!mark.holds.empty()) {
        mark.points.reset();
    } else if (!mark.items.empty()) {
        mark.points = withoutTail(std::max(0.0, total));
    }
}

} // namespace gpulab
