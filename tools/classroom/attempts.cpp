#include "classroom/attempts.h"

#include "classroom/names.h"
#include "classroom/return_addresses.h"
#include "problem/sha256.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>
#include <optional>

namespace gpulab {

namespace {

/// A report that is added beside the source files makes no new attempt.
std::string fingerprintOf(const Handin& handin) {
    std::string sources;
    std::string others;
    for (const SubmittedFile& file : handin.files) {
        const std::string line = fmt::format("\n{} {} {}", file.upload, file.text, file.path);
        if (!file.text.empty() || !file.skipReason.empty()) {
            sources += line;
        } else if (!file.path.empty() && !file.path.ends_with('/')) {
            others += line;
        }
    }
    return sha256(handin.time.clock + (sources.empty() ? others : sources));
}

/// A pack that does not say what was handed out may hold a starter that we have never seen.
void doubtUnknownStarters(PickedFiles& picked, const Contents& contents, const Exercise& exercise,
                          const ImportContext& context) {
    const bool older = contents.packedVersion != context.course.version;
    if (contents.packedVersion.empty()) {
        return;
    }
    if (older) {
        picked.notes.push_back(fmt::format("packed from version {} of the course, which is now {}",
                                           contents.packedVersion, context.course.version));
    }
    for (const auto& [name, hash] : picked.files) {
        if (!contents.namesStarters && (older || !context.hosted) && !exercise.requiresFile(name) &&
            context.starters.committed(exercise).empty()) {
            picked.doubts.push_back(
                {name + " is not today's starter, and the pack does not say whether it was edited "
                        "or is an earlier one",
                 true});
        }
    }
}

Attempt attemptOf(const Handin& handin, Layout layout, const Exercise& exercise,
                  const ImportContext& context) {
    const Contents contents =
        contentsOf(handin, exercise, context.course, context.starters, context.texts);
    Attempt attempt{.sender = handin.sender,
                    .layout = layout,
                    .fingerprint = fingerprintOf(handin),
                    .origin = context.origin,
                    .arrival = context.run,
                    .time = handin.time,
                    .markedLate = handin.markedLate,
                    .notes = handin.notes,
                    .picked = pickFiles(contents, exercise, context.graded, context.starters),
                    .returnName = returnNameOf(handin, layout)};
    for (const SubmittedFile& file : handin.files) {
        attempt.upload = std::max(attempt.upload, file.upload);
    }
    std::map<std::string, std::string> graded;
    for (const Source& source : contents.sources) {
        attempt.files.push_back(
            {source.path, source.hash, source.name, source.untouched, source.markedLate});
    }
    for (const auto& [name, hash] : attempt.picked.files) {
        graded[name] = context.texts[hash];
    }
    if (std::ranges::any_of(exercise.inEachLanguage(),
                            [&](const Exercise& view) { return equalsASolution(view, graded); })) {
        attempt.notes.emplace_back("it equals a shipped solution");
    }
    doubtUnknownStarters(attempt.picked, contents, exercise, context);
    return attempt;
}

/// The exercise that most of a class's work seems to be for, if that is another.
std::optional<std::string> commonestOtherExercise(const std::vector<Attempt>& attempts) {
    std::map<std::string, std::size_t> counts;
    std::size_t all = 0;
    for (const Attempt& attempt : attempts) {
        ++counts[attempt.picked.meantFor];
        all += attempt.picked.state == PickedFiles::State::Nothing ? 0 : 1;
    }
    counts.erase("");
    for (const auto& [id, count] : counts) {
        if (count >= 3 && 2 * count > all) {
            return id;
        }
    }
    return std::nullopt;
}

/// An attempt that termFromResults() rebuilt has no fingerprint, so it is compared by its graded
/// files, or by the paths that its error message lists.
bool isSameAttempt(const Attempt& known, const Attempt& next) {
    if (!known.fingerprint.empty()) {
        return known.fingerprint == next.fingerprint;
    }
    const auto hasText = [&](const auto& file) {
        return std::ranges::count(next.files, file.second, &AttemptFile::hash) > 0;
    };
    const auto isInKnown = [&](const auto& file) {
        return std::ranges::count(known.files, file.second, &AttemptFile::hash) > 0;
    };
    const auto mentioned = [&](const AttemptFile& file) {
        return std::ranges::any_of(known.picked.problems, [&](const std::string& problem) {
            const std::size_t list =
                std::min({problem.find(" holds "), problem.find(" there are "), problem.size()});
            return problem.find(file.path, list) != problem.npos;
        });
    };
    if (!known.picked.canBeJudged()) {
        return !next.picked.canBeJudged() || std::ranges::any_of(next.files, mentioned);
    }
    return std::ranges::all_of(known.picked.files, hasText) &&
           (known.picked.state == PickedFiles::State::Untouched ||
            std::ranges::all_of(next.picked.files, isInKnown));
}

/// The attempts stored under the sender's key, or under another reading of their name.
std::set<std::size_t> attemptsWithKeys(const std::multimap<std::string, std::size_t>& byKey,
                                       const Sender& sender) {
    std::set<std::string> keys{sender.key};
    for (const Person& reading : sender.readings) {
        keys.insert(folderNameOf(reading.name + "_" + reading.id));
    }
    std::set<std::size_t> found;
    for (const std::string& key : keys) {
        for (auto [at, end] = byKey.equal_range(key); at != end; ++at) {
            found.insert(at->second);
        }
    }
    return found;
}

} // namespace

void addAttempts(TermExercise& record, const Exercise& exercise, const Download& download,
                 const ImportContext& context) {
    std::vector<Attempt> attempts;
    attempts.reserve(download.handins.size());
    for (const Handin& handin : download.handins) {
        attempts.push_back(attemptOf(handin, download.layout, exercise, context));
    }
    const std::optional<std::string> other = commonestOtherExercise(attempts);
    const auto isForThis = [](const Attempt& a) {
        return a.picked.hasWork() && a.picked.meantFor.empty();
    };
    const auto isNew = [&](const Attempt& a) {
        return std::ranges::count(record.attempts, a.fingerprint, &Attempt::fingerprint) == 0;
    };
    if (other && std::ranges::any_of(record.attempts, isForThis) &&
        std::ranges::all_of(attempts, isNew)) {
        throw UsageError(fmt::format(
            "most of {} looks like work for {}, and it would replace the attempts at {}. Check "
            "--exercise. If that is right, grade these submissions one at a time.",
            context.origin, *other, exercise.id));
    }
    std::multimap<std::string, std::size_t> byKey;
    for (std::size_t i = 0; i < record.attempts.size(); ++i) {
        byKey.emplace(record.attempts[i].sender.key, i);
    }
    for (Attempt& attempt : attempts) {
        if (other) {
            attempt.picked.doubts.push_back(
                {"most of this download looks like work for " + *other + ", so check --exercise"});
        }
        Attempt* same = nullptr;
        const Attempt* latest = nullptr;
        for (const std::size_t index : attemptsWithKeys(byKey, attempt.sender)) {
            Attempt& known = record.attempts[index];
            if (isSameAttempt(known, attempt)) {
                same = &known;
            }
            if (latest == nullptr || known.arrival > latest->arrival) {
                latest = &known;
            }
        }
        if (same == nullptr) {
            record.attempts.push_back(std::move(attempt));
            continue;
        }
        // If the same place held something newer last time, this has been put back on purpose.
        const bool ordered = attempt.upload > 0 || attempt.time.known();
        if (ordered || same == latest || latest->origin != attempt.origin) {
            attempt.arrival = same->arrival;
        }
        if (!attempt.time.known()) {
            attempt.time = same->time;
            attempt.earlierTime = same->earlierTime;
        }
        // Canvas marks all of a submission as late once a report is added to it late.
        if (same->layout == Layout::Canvas && !same->fingerprint.empty()) {
            for (AttemptFile& file : attempt.files) {
                file.markedLate &= std::ranges::none_of(same->files, [&](const AttemptFile& known) {
                    return known.hash == file.hash && !known.markedLate;
                });
            }
        }
        attempt.lateness = same->lateness;
        if (same->settled > 0) {
            attempt.settled = same->settled;
            attempt.picked = same->picked;
        }
        *same = std::move(attempt);
    }
}

} // namespace gpulab
