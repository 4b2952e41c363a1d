#include "classroom/term.h"

#include <gpulab/base/errors.h>

#include <nlohmann/json.hpp>

#include <algorithm>

namespace gpulab {

// The names of the members are the file's keys, so a change to them needs a new format.
// NOLINTBEGIN
NLOHMANN_JSON_SERIALIZE_ENUM(Numbering, {{Numbering::None, "none"},
                                         {Numbering::Canvas, "canvas"},
                                         {Numbering::Moodle, "moodle"},
                                         {Numbering::School, "school"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Layout, {{Layout::Folders, "folders"},
                                      {Layout::Canvas, "canvas"},
                                      {Layout::Moodle, "moodle"},
                                      {Layout::Gradescope, "gradescope"},
                                      {Layout::Blackboard, "blackboard"},
                                      {Layout::Single, "single"}})
NLOHMANN_JSON_SERIALIZE_ENUM(PickedFiles::State, {{PickedFiles::State::Unclear, "unclear"},
                                                  {PickedFiles::State::Complete, "complete"},
                                                  {PickedFiles::State::Untouched, "untouched"},
                                                  {PickedFiles::State::Missing, "missing"},
                                                  {PickedFiles::State::Nothing, "nothing"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Visibility, {{Visibility::Hidden, "hidden"},
                                          {Visibility::Visible, "visible"},
                                          {Visibility::AfterDueDate, "after_due_date"},
                                          {Visibility::AfterPublished, "after_published"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Person, name, id, email, numbering, aliases, groups)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sender, key, people, readings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DateTime, clock, zone)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Doubt, text, onlyIfZero)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PickedFiles, state, files, problems, notes, doubts, ambiguous,
                                   meantFor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AttemptFile, path, hash, name, untouched, markedLate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attempt, sender, layout, fingerprint, origin, arrival, settled,
                                   upload, time, markedLate, lateness, files, notes, picked,
                                   earlierTime, returnName)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HandPart, name, points)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LatePolicy, graceMinutes, percentPerDay, ofEarned, cutoffDays)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GradebookLink, text, origin, sheet, column)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TermExercise, id, title, weight, maxScore, starter, due,
                                   visibility, visibilityGiven, gradebook, teams, teamsFile,
                                   attempts, byHand, late)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Term, runs, exercises, starters, teamsFile, lastSheet,
                                   formerStudents, overridesSince, cellsWritten, commentsWritten)
// NOLINTEND

namespace {

constexpr int termFormat = 2;

void addKeysOfFormat2(nlohmann::json& term) {
    term["commentsWritten"] = nlohmann::json::object();
    for (nlohmann::json& exercise : term.at("exercises")) {
        exercise["byHand"] = nlohmann::json::array();
        exercise["late"] = LatePolicy();
        for (nlohmann::json& attempt : exercise.at("attempts")) {
            attempt["earlierTime"] = DateTime();
            attempt["returnName"] = "";
            for (nlohmann::json& file : attempt.at("files")) {
                file["markedLate"] = attempt.at("markedLate");
            }
        }
    }
}

} // namespace

std::string Lateness::text() const {
    if (status == Status::Unknown) {
        return "unknown";
    }
    return status == Status::Late && delay.empty() ? "late" : delay;
}

Lateness Lateness::fromText(const std::string& text) {
    for (const Status status : {Status::OnTime, Status::Late, Status::Unknown}) {
        if (text == Lateness{status}.text()) {
            return {status};
        }
    }
    return {Status::Late, text};
}

bool TermExercise::isAmong(const std::vector<std::string>& ids) const {
    return std::ranges::count(ids, id) > 0;
}

TermExercise* Term::find(const std::string& id) {
    const std::size_t index = indexOf(id);
    return index < exercises.size() ? &exercises[index] : nullptr;
}

std::size_t Term::indexOf(const std::string& id) const {
    return std::ranges::find(exercises, id, &TermExercise::id) - exercises.begin();
}

std::set<std::string> Term::texts() const {
    std::set<std::string> hashes;
    const auto add = [&](const FileHashes& files) {
        for (const auto& [name, hash] : files) {
            hashes.insert(hash);
        }
    };
    for (const TermExercise& exercise : exercises) {
        hashes.insert(exercise.gradebook.text);
        add(exercise.starter);
        for (const Attempt& attempt : exercise.attempts) {
            add(attempt.picked.files);
            for (const AttemptFile& file : attempt.files) {
                hashes.insert(file.hash);
            }
        }
    }
    hashes.erase("");
    return hashes;
}

std::string termJson(const Term& term) {
    nlohmann::json json = term;
    json["format"] = termFormat;
    return json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

Term readTerm(const fs::path& file) {
    try {
        auto json = nlohmann::json::parse(fs::exists(file) ? readFile(file) : "");
        if (json.at("format").get<int>() > termFormat) {
            throw UsageError(file.string() +
                             " was written by a newer gpulab. Use that one, or another --out.");
        }
        if (json.at("format") == 1) {
            addKeysOfFormat2(json);
        }
        return json.get<Term>();
    } catch (const nlohmann::json::exception&) {
        throw UsageError(file.string() +
                         " is missing or damaged. Restore it, or grade into another --out.");
    }
}

} // namespace gpulab
