#include "classroom/lateness.h"

#include "result/units.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace gpulab {

namespace {

constexpr std::int64_t longAgo = INT64_MIN, noEnd = INT64_MAX;

/// The first and the last second at which something can have been handed in.
struct TimeRange {
    std::int64_t first = longAgo, last = noEnd;
};

/// Canvas marks files as late without a due date of ours. Days after any date will then do.
DateTime dueOrAny(const TermExercise& exercise) {
    return exercise.due.known() ? exercise.due : DateTime{"2000-01-01 00:00:00", "UTC"};
}

/// A time that names no zone is on the same clock as the due date.
DateTime dateOf(const Moment& moment, const DateTime& due) {
    if (!moment.date.known()) {
        return daysAfter(due, moment.days);
    }
    return {moment.date.clock, moment.date.zone.empty() ? due.zone : moment.date.zone};
}

TimeRange timeRangeOf(const TermExercise& exercise, const Attempt& attempt, bool markedLate) {
    const DateTime& due = exercise.due;
    if (due.known() && attempt.time.known()) {
        const DateTime& first = attempt.earlierTime.known() ? attempt.earlierTime : attempt.time;
        return {secondsOf(first, due.zone), secondsOf(attempt.time, due.zone)};
    }
    // Canvas gives no times, but it marks every late file.
    Lateness::Status status =
        attempt.layout == Layout::Canvas ? Lateness::Status::OnTime : Lateness::Status::Unknown;
    if (markedLate) {
        status = Lateness::Status::Late;
    } else if (!due.known()) {
        status = Lateness::fromText(attempt.lateness).status;
    }
    const std::int64_t deadline = secondsOf(dueOrAny(exercise), "");
    return {status == Lateness::Status::Late ? deadline + 1 : longAgo,
            status == Lateness::Status::OnTime ? deadline : noEnd};
}

TimeRange timeRangeOf(const TermExercise& exercise, const GradedWork& work,
                      const FileHashes& files) {
    const Attempt& graded = exercise.attempts[work.attempt];
    const TimeRange whole = timeRangeOf(exercise, graded, graded.markedLate);
    TimeRange all{longAgo, longAgo};
    for (const auto& [name, hash] : files) {
        std::optional<TimeRange> soonest;
        for (const std::size_t index : work.history) {
            for (const AttemptFile& file : exercise.attempts[index].files) {
                if (file.hash == hash) {
                    const TimeRange one =
                        timeRangeOf(exercise, exercise.attempts[index], file.markedLate);
                    const TimeRange known = soonest.value_or(one);
                    soonest = {std::min(known.first, one.first), std::min(known.last, one.last)};
                }
            }
        }
        // No download has a file that the instructor has brought, such as pasted online text.
        const TimeRange own = soonest.value_or(whole);
        all = {std::max(all.first, own.first), std::max(all.last, own.last)};
    }
    return files.empty() ? whole : all;
}

Lateness shownLateness(TimeRange time, std::int64_t due) {
    if (time.last <= due) {
        return {Lateness::Status::OnTime};
    }
    if (time.last == noEnd) {
        return {time.first > due ? Lateness::Status::Late : Lateness::Status::Unknown};
    }
    const std::int64_t minutes = (time.last - due + 59) / 60;
    return {Lateness::Status::Late, fmt::format("{} h {} min", minutes / 60, minutes % 60)};
}

} // namespace

int daysLate(std::int64_t seconds, const DateTime& due, int graceMinutes) {
    const std::int64_t deadline = secondsOf(due, "");
    if (seconds <= deadline + std::int64_t{60} * graceMinutes) {
        return 0;
    }
    if (seconds == noEnd) {
        return unknownDays;
    }
    int days = std::max(1, static_cast<int>((seconds - deadline) / 86400) - 1);
    while (seconds > secondsOf(daysAfter(due, days), "")) {
        ++days;
    }
    return days;
}

Deadline deadlineOf(const TermExercise& exercise, const GradedWork& work,
                    const std::vector<ExtensionRow>& rows,
                    const std::function<bool(const ExtensionRow&)>& isOutdated) {
    const DateTime due = dueOrAny(exercise);
    const auto isUsable = [&](const std::optional<Moment>& moment) {
        return moment && (exercise.due.known() || !moment->date.known());
    };
    Deadline deadline;
    const ExtensionRow* forTheRest = nullptr;
    for (const ExtensionRow& row : rows) {
        if ((!row.exercise.empty() && row.exercise != exercise.id) ||
            (row.student && std::ranges::count(work.members, *row.student) == 0)) {
            continue;
        }
        if (isUsable(row.extension) && isEarlier(dateOf(deadline.extension.value_or(Moment()), due),
                                                 dateOf(*row.extension, due))) {
            deadline.extension = row.extension;
        }
        if (!isUsable(row.handedIn)) {
            continue;
        }
        if (isOutdated(row)) {
            deadline.outdatedRow = row.student ? row.place : deadline.outdatedRow;
        } else if (row.student) {
            deadline.handedIn.push_back(*row.handedIn);
        } else {
            forTheRest = &row;
        }
    }
    if (forTheRest != nullptr && deadline.handedIn.empty()) {
        const TimeRange time = timeRangeOf(exercise, work, work.picked.files);
        if (time.first == longAgo && time.last == noEnd) {
            deadline.handedIn = {*forTheRest->handedIn};
        }
    }
    return deadline;
}

WorkLateness latenessOf(const TermExercise& exercise, const GradedWork& work,
                        const FileHashes& files, const Deadline& deadline) {
    const DateTime usual = dueOrAny(exercise);
    const DateTime due = dateOf(deadline.extension.value_or(Moment()), usual);
    TimeRange time =
        deadline.handedIn.empty() ? timeRangeOf(exercise, work, files) : TimeRange{noEnd, longAgo};
    for (const Moment& moment : deadline.handedIn) {
        const std::int64_t seconds = secondsOf(dateOf(moment, usual), "");
        time = {std::min(time.first, seconds), std::max(time.last, seconds)};
    }
    WorkLateness late{.shown = shownLateness(time, secondsOf(due, "")),
                      .leastDays = daysLate(time.first, due, exercise.late.graceMinutes),
                      .mostDays = daysLate(time.last, due, exercise.late.graceMinutes),
                      .extendedTo = deadline.extension && exercise.due.known() ? due : DateTime(),
                      .outdatedRow = deadline.outdatedRow};
    if (!exercise.due.known() && late.shown.text() == "late") {
        late.shown.delay = Lateness::fromText(exercise.attempts[work.attempt].lateness).delay;
    }
    if (late.shown.status == Lateness::Status::Late && !deadline.handedIn.empty() &&
        !deadline.handedIn[0].date.known()) { // Nobody has said the hour.
        late.shown.delay = counted(daysLate(time.last, due, 0), "day");
    }
    late.replacesWork = std::ranges::any_of(work.history, [&](std::size_t index) {
        const PickedFiles& other = exercise.attempts[index].picked;
        return other.hasWork() && other.files != exercise.attempts[work.attempt].picked.files;
    });
    return late;
}

void applyCutoff(const TermExercise& exercise,
                 const std::vector<std::vector<StudentIndex>>& members, GradedWork& work,
                 Deadline& deadline) {
    if (exercise.late.cutoffDays == LatePolicy::noCutoff) {
        return;
    }
    std::optional<GradedWork> candidate = work;
    Deadline its = deadline;
    while (exercise.late.refuses(
        latenessOf(exercise, *candidate, candidate->picked.files, its).leastDays)) {
        candidate = workBefore(exercise, *candidate, members);
        if (!candidate) {
            return;
        }
        // The instructor's time was that of the latest attempt.
        its = {.extension = deadline.extension, .refusedLater = true};
    }
    work = *candidate;
    deadline = its;
}

std::string describe(const LatePolicy& policy) {
    std::vector<std::string> rules;
    if (policy.percentPerDay > 0) {
        rules.push_back(fmt::format("each day late costs {:g}% of the {}", policy.percentPerDay,
                                    policy.ofEarned ? "points earned" : "maximum"));
    }
    if (policy.cutoffDays > 0) {
        rules.push_back(fmt::format("work that is more than {} late earns nothing",
                                    counted(policy.cutoffDays, "day")));
    } else if (policy.cutoffDays == 0) {
        rules = {"late work earns nothing"};
    }
    const std::string grace = "after a grace of " + counted(policy.graceMinutes, "minute") + ", ";
    return fmt::format("{}{}", policy.graceMinutes > 0 ? grace : "", fmt::join(rules, ", and "));
}

} // namespace gpulab
