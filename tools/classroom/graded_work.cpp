#include "classroom/graded_work.h"

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

/// By the platform's own order where both have one, and otherwise by when they were first graded.
std::strong_ordering compareAge(const Attempt& one, const Attempt& other) {
    if (one.upload > 0 && other.upload > 0 && one.upload != other.upload) {
        return one.upload <=> other.upload;
    }
    if (one.layout == other.layout && one.layout != Layout::Moodle && one.time != other.time &&
        one.time.known() && other.time.known()) {
        return secondsOf(one.time, "UTC") <=> secondsOf(other.time, "UTC");
    }
    return one.arrival <=> other.arrival;
}

std::string bothHandedIn(const Attempt& one, const Attempt& other) {
    return fmt::format("both {} and {} have handed in, and their files differ", one.sender.key,
                       other.sender.key);
}

/// No work was found in `other`, but it may be there all the same, as in online text.
void doubtAttemptWithoutWork(PickedFiles& picked, const Attempt& other, bool theirOwn, bool later) {
    const bool suspect =
        other.picked.state == PickedFiles::State::Missing || !other.picked.doubts.empty();
    if (theirOwn && later) {
        picked.doubts.push_back(
            {"a later attempt has no work for this exercise, so the one before it was graded"});
    } else if (suspect && !(theirOwn && picked.hasWork())) {
        picked.doubts.push_back(
            {other.sender.key + " has also handed in files that were not graded", true});
    }
}

/// `chosen` replaces the student's `earlier` work.
void doubtReplacement(PickedFiles& picked, const Attempt& chosen, const Attempt& earlier) {
    if (earlier.fingerprint.empty() && earlier.picked.canBeJudged()) {
        picked.doubts.push_back(
            {"it replaces work that an earlier gpulab graded, and may be the older of the two"});
    }
    if (!picked.meantFor.empty() && earlier.picked.meantFor.empty()) {
        picked.doubts.push_back({"it replaces an attempt that was more like this exercise"});
    }
    for (const auto& [name, hash] : earlier.picked.files) {
        if (std::ranges::count(chosen.files, name, &AttemptFile::name) == 0) {
            picked.doubts.push_back(
                {"an earlier attempt had its own " + name + ", and this one has none"});
        }
    }
}

/// Fills in which of `candidates` is graded. A student's newer attempt replaces their older; those
/// of different members of a team are rivals.
void choose(GradedWork& work, const std::vector<Attempt>& attempts,
            std::vector<std::size_t> candidates,
            const std::vector<std::vector<StudentIndex>>& members) {
    const auto newestOf = [&](const std::vector<std::size_t>& indices) {
        std::size_t newest = indices[0];
        for (const std::size_t i : indices) {
            if (compareAge(attempts[i], attempts[newest]) >= 0) {
                newest = i;
            }
        }
        return newest;
    };
    const std::size_t settled =
        std::ranges::max(candidates, {}, [&](std::size_t i) { return attempts[i].settled; });
    if (attempts[settled].settled >= attempts[newestOf(candidates)].arrival) {
        work.attempt = settled;
        work.picked = attempts[settled].picked;
        return;
    }
    // An attempt without work never replaces one with work.
    const auto rank = [&](std::size_t i) {
        return std::max(attempts[i].picked.state, PickedFiles::State::Unclear);
    };
    const PickedFiles::State best = rank(std::ranges::min(candidates, {}, rank));
    std::erase_if(candidates, [&](std::size_t i) { return rank(i) != best; });
    work.attempt = newestOf(candidates);
    const Attempt& chosen = attempts[work.attempt];
    work.picked = chosen.picked;
    for (const std::size_t i : work.history) {
        const Attempt& other = attempts[i];
        const auto age = compareAge(other, chosen);
        const bool theirOwn =
            std::ranges::find_first_of(members[i], members[work.attempt]) != members[i].end();
        const bool same =
            other.picked.state == chosen.picked.state && other.picked.files == chosen.picked.files;
        if (same || other.picked.state == PickedFiles::State::Nothing) {
            continue;
        }
        if (!other.picked.hasWork()) {
            doubtAttemptWithoutWork(work.picked, other, theirOwn, age > 0);
        } else if (theirOwn && age != 0) {
            doubtReplacement(work.picked, chosen, other);
        } else if (age != 0) {
            work.picked.doubts.push_back({bothHandedIn(other, chosen) + "; the later was graded"});
        } else {
            work.picked.state = PickedFiles::State::Unclear;
            work.picked.problems.push_back(bothHandedIn(other, chosen));
        }
    }
    std::set<std::string> said; // Several attempts may raise one doubt.
    std::erase_if(work.picked.doubts,
                  [&](const Doubt& doubt) { return !said.insert(doubt.text).second; });
}

} // namespace

std::vector<GradedWork> workOf(const TermExercise& record,
                               const std::vector<std::vector<StudentIndex>>& members,
                               const std::vector<std::vector<StudentIndex>>& teams) {
    std::map<StudentIndex, std::vector<std::size_t>> attemptsOf;
    for (std::size_t i = 0; i < record.attempts.size(); ++i) {
        for (const StudentIndex student : members[i]) {
            attemptsOf[student].push_back(i);
        }
    }
    std::vector<std::vector<StudentIndex>> parties = teams;
    std::set<StudentIndex> inATeam;
    for (const std::vector<StudentIndex>& team : teams) {
        inATeam.insert(team.begin(), team.end());
    }
    for (const auto& [student, attempts] : attemptsOf) {
        if (!inATeam.contains(student)) {
            parties.push_back({student});
        }
    }

    // A platform's team has one attempt for all its members.
    std::map<std::size_t, GradedWork> byAttempt;
    for (const std::vector<StudentIndex>& party : parties) {
        std::set<std::size_t> history;
        for (const StudentIndex student : party) {
            history.insert(attemptsOf[student].begin(), attemptsOf[student].end());
        }
        if (history.empty()) {
            continue;
        }
        GradedWork work{.history = {history.begin(), history.end()}};
        choose(work, record.attempts, work.history, members);
        GradedWork& shared = byAttempt.try_emplace(work.attempt, work).first->second;
        shared.members.insert(shared.members.end(), party.begin(), party.end());
    }
    std::vector<GradedWork> all;
    for (auto& [attempt, work] : byAttempt) {
        std::ranges::stable_partition(work.members, [&, first = members[attempt][0]](auto student) {
            return student == first;
        });
        all.push_back(std::move(work));
    }
    return all;
}

bool isNewSince(const TermExercise& record, const GradedWork& work, int run) {
    const Attempt& attempt = record.attempts[work.attempt];
    const auto wasKnown = [&](std::size_t i) {
        const Attempt& known = record.attempts[i];
        const bool sameFiles =
            attempt.picked.canBeJudged() && known.picked.files == attempt.picked.files;
        return known.arrival <= run && (i == work.attempt || sameFiles);
    };
    return attempt.picked.state != PickedFiles::State::Nothing &&
           std::ranges::none_of(work.history, wasKnown);
}

std::optional<GradedWork> workBefore(const TermExercise& record, GradedWork work,
                                     const std::vector<std::vector<StudentIndex>>& members) {
    const Attempt& dropped = record.attempts[work.attempt];
    std::erase_if(work.history, [&](std::size_t i) {
        const Attempt& other = record.attempts[i];
        const bool same =
            dropped.picked.canBeJudged() && other.picked.files == dropped.picked.files;
        return i == work.attempt || same || compareAge(other, dropped) > 0;
    });
    if (std::ranges::none_of(work.history,
                             [&](std::size_t i) { return record.attempts[i].picked.hasWork(); })) {
        return std::nullopt;
    }
    choose(work, record.attempts, work.history, members);
    return work;
}

} // namespace gpulab
