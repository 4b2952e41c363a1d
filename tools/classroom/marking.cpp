#include "classroom/marking.h"

#include "classroom/graded_languages.h"
#include "classroom/sheets.h"
#include "classroom/teams.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

std::map<std::string, std::string> pathsOf(const PickedFiles& picked, const Attempt& attempt) {
    std::map<std::string, std::string> paths;
    for (const auto& [name, hash] : picked.files) {
        paths[name] = name;
        for (const AttemptFile& file : attempt.files) {
            if (file.hash == hash && file.name == name) {
                paths[name] = file.path;
                break;
            }
        }
    }
    return paths;
}

} // namespace

void updateFromCourse(TermExercise& record, const Exercise& exercise, Texts& texts) {
    record.starter.clear();
    for (const Exercise& view : exercise.inEachLanguage()) {
        const Submission starter = readSubmission(view, view.folder);
        if (!starter.problems.empty()) {
            throw UsageError(starter.problems[0]);
        }
        for (const auto& [name, text] : starter.files) {
            record.starter[name] = texts.add(text);
        }
    }
    record.maxScore = exercise.rubric.maxScore();
    if (!record.visibilityGiven) {
        record.visibility = readPrivateCases(exercise).visibility;
    }
}

bool sharesAStudent(const std::vector<StudentIndex>& members, const std::set<StudentIndex>& some) {
    return std::ranges::any_of(members, [&](StudentIndex member) { return some.contains(member); });
}

Marking::Marking(const Store& store, const Course& course, Texts& texts, Term& term,
                 const Students& students, const AttemptMembers& members,
                 std::vector<std::string> named)
    : store_(store), course_(course), texts_(texts), term_(term), students_(students),
      members_(members), named_(std::move(named)) {
    findWork();
    readTables();
    applyDeadlines();
}

/// Teams change during a term. So a change to teams.csv holds for the exercises of the next run and
/// for new ones, and the others keep the teams that they were graded with.
std::vector<std::vector<StudentIndex>> Marking::teamsOf(TermExercise& record, bool fileChanged) {
    std::vector<std::vector<StudentIndex>> teams;
    if (record.isAmong(named_) && (fileChanged || record.teamsFile.empty())) {
        teams = readTeams(store_.folder() / "teams.csv", record.id, course_, students_);
        record.teamsFile = term_.teamsFile;
        record.teams.clear();
        for (const std::vector<StudentIndex>& team : teams) {
            record.teams.emplace_back();
            for (const StudentIndex student : team) {
                record.teams.back().push_back(
                    students_.senderFor(student, Sheets::scopeOf(record)));
            }
        }
        return teams;
    }
    for (const std::vector<Sender>& members : record.teams) {
        teams.emplace_back();
        for (const Sender& member : members) {
            if (const auto found = students_.find(member.key); found.size() == 1) {
                teams.back().push_back(found[0]);
            }
        }
    }
    return teams;
}

void Marking::findWork() {
    const fs::path file = store_.folder() / "teams.csv";
    const std::string bytes = fs::exists(file) ? readFile(file) : "";
    const std::string hash = contentHash(bytes == teamsTemplate ? "" : bytes); // That is no change.
    const bool changed = !named_.empty() && term_.teamsFile != hash;
    if (changed) {
        term_.teamsFile = hash;
    }
    graded_.assign(term_.exercises.size(), {});
    for (std::size_t e = 0; e < term_.exercises.size(); ++e) {
        TermExercise& record = term_.exercises[e];
        for (const GradedWork& work : workOf(record, members_[e], teamsOf(record, changed))) {
            graded_[e].push_back({work, work.picked});
        }
    }
}

/// A new row applies to the attempts that the instructor could have seen.
void Marking::readTables() {
    Maxima maxima;
    for (const Exercise& exercise : course_.exercises) {
        maxima[exercise.id] = exercise.rubric.maxScore() + pointsOf(exercise.byHand);
    }
    HandParts parts;
    for (const TermExercise& record : term_.exercises) {
        maxima[record.id] = record.maxPoints();
        parts[record.id] = record.byHand;
    }
    overrides_ = readOverrides(store_.folder() / "overrides.csv", maxima, students_);
    handRows_ = readHandRows(store_.folder() / "points.csv", maxima, parts, students_);
    extensions_ = readExtensions(store_.folder() / "extensions.csv", maxima, students_);

    std::map<std::string, int> since;
    const auto bind = [&](const std::string& row, std::optional<StudentIndex> student,
                          const std::string& exercise) {
        const TermExercise* record = term_.find(exercise);
        if (record == nullptr) {
            return;
        }
        const auto& members = members_[term_.indexOf(exercise)];
        bool seen = false;
        for (std::size_t a = 0; a < members.size(); ++a) {
            seen |= record->attempts[a].arrival < term_.runs &&
                    (!student || std::ranges::count(members[a], *student) > 0);
        }
        const auto known = term_.overridesSince.find(row);
        since[row] =
            known != term_.overridesSince.end() ? known->second : term_.runs - (seen ? 1 : 0);
    };
    for (const auto& [target, set] : overrides_) {
        bind(set.row, target.first, target.second);
    }
    for (const auto& [target, rows] : handRows_) {
        for (const HandRow& given : rows) {
            bind(given.row, target.first, target.second);
        }
    }
    for (const ExtensionRow& given : extensions_) {
        if (given.handedIn) {
            bind(given.row, given.student, given.exercise);
        }
    }
    term_.overridesSince = std::move(since);
}

bool Marking::isOutdated(const TermExercise& record, const GradedWork& work,
                         const std::string& row) const {
    return isNewSince(record, work, term_.overridesSince.at(row));
}

void Marking::applyDeadlines() {
    for (std::size_t e = 0; e < term_.exercises.size(); ++e) {
        const TermExercise& record = term_.exercises[e];
        for (Graded& graded : graded_[e]) {
            graded.deadline = deadlineOf(record, graded.work, extensions_, [&](const auto& given) {
                return isOutdated(record, graded.work, given.row);
            });
            applyCutoff(record, members_[e], graded.work, graded.deadline);
            graded.handedIn = graded.work.picked;
        }
    }
}

/// A result may lie under any key that a member has had.
void Marking::findResults(std::size_t exercise, const std::function<bool(const Result&)>& accept) {
    const TermExercise& record = term_.exercises[exercise];
    for (auto& [work, handedIn, task, result, deadline] : graded_[exercise]) {
        work.picked = inOfferedLanguages(handedIn, record);
        task = {students_[work.members[0]].key, record.id, filesToJudge(work.picked, record)};
        std::vector<std::string> keys;
        for (const StudentIndex member : work.members) {
            keys.push_back(students_[member].key);
            std::ranges::copy(students_[member].formerKeys, std::back_inserter(keys));
        }
        keys.push_back(record.attempts[work.attempt].sender.key);
        result.reset();
        for (std::size_t i = 0; work.picked.canBeJudged() && !result && i < keys.size(); ++i) {
            std::optional<Result> stored = store_.result(keys[i], record.id);
            if (stored && stored->provenance &&
                stored->provenance->submission == task.submissionHash() && accept(*stored)) {
                result = std::make_shared<Result>(std::move(*stored));
            }
        }
    }
}

std::vector<GradingTask> Marking::tasks(Grader& grader, bool timed, const Again& again) {
    std::vector<GradingTask> all;
    for (std::size_t e = 0; e < term_.exercises.size(); ++e) {
        TermExercise& record = term_.exercises[e];
        const bool named = record.isAmong(named_);
        const Exercise* exercise = course_.find(record.id);
        if (!named) {
            findResults(e, [](const Result&) { return true; });
            const auto isDone = [&](const Graded& g) {
                return !g.work.picked.canBeJudged() ||
                       (g.result && g.result->maxScore == record.maxScore);
            };
            if (exercise == nullptr || std::ranges::all_of(graded_[e], isDone)) {
                continue;
            }
            updateFromCourse(record, *exercise, texts_);
        }
        findResults(e, [&](const Result& result) { return grader.followsRules(result); });
        for (const auto& [work, handedIn, task, result, deadline] : graded_[e]) {
            const bool forced =
                named && (again.everybody || sharesAStudent(work.members, again.students));
            if (work.picked.canBeJudged() && (forced || !result || result->isUnfinished() ||
                                              !grader.hasAllStages(*result, timed && named))) {
                all.push_back(task);
            }
        }
    }
    return all;
}

std::vector<GradingTask> Marking::tasksOf(const std::set<StudentIndex>& students, Grader& grader) {
    tasks(grader, false, {});
    std::vector<GradingTask> theirs;
    for (const std::string& id : named_) {
        for (const Graded& graded : graded_[term_.indexOf(id)]) {
            if (graded.work.picked.canBeJudged() && sharesAStudent(graded.work.members, students)) {
                theirs.push_back(graded.task);
            }
        }
    }
    return theirs;
}

void Marking::take(const GradingTask& task, const Result& result) {
    for (Graded& graded : graded_[term_.indexOf(task.exercise)]) {
        if (graded.task.student == task.student) {
            graded.result = std::make_shared<Result>(result);
        }
    }
}

void Marking::takeStored(const std::vector<GradingTask>& tasks, Grader& grader) {
    for (const GradingTask& task : tasks) {
        const std::optional<Result> stored = store_.result(task.student, task.exercise);
        if (stored && grader.followsRules(*stored) &&
            stored->provenance->submission == task.submissionHash()) {
            take(task, *stored);
        }
    }
}

/// One for each member, in their order.
std::vector<ExerciseMark> Marking::marksOf(const TermExercise& record, const Graded& graded) const {
    const GradedWork& work = graded.work;
    const Attempt& attempt = record.attempts[work.attempt];
    std::vector<std::string> reasons = work.picked.problems;
    if (work.picked.canBeJudged()) {
        reasons = {"it has not been graded yet"};
    }
    Result result = graded.result ? *graded.result : unjudgedResult(record, reasons);
    if (Check& last = result.checks.back(); last.visibility) {
        last.visibility = record.visibility;
    }
    std::vector<std::string> notes; // The student sees these too.
    FileHashes counting = work.picked.files;
    if (graded.result && languagesOf(graded.task.files).size() > 1) {
        notes.push_back(
            fmt::format("the answers in OpenCL and CUDA were both judged, and the one in {} counts",
                        titleOf(result.language)));
        counting = filesOfLanguage(result.language, counting);
    }
    if (graded.deadline.refusedLater) {
        notes.emplace_back("a later attempt came after the cut-off, so an earlier one was graded");
    }
    const auto shared = work.picked.state == PickedFiles::State::Nothing
                            ? nullptr
                            : std::make_shared<Result>(std::move(result));
    const WorkLateness late =
        shared ? latenessOf(record, work, counting, graded.deadline) : WorkLateness();
    const auto isOld = [&](const auto& given) { return isOutdated(record, work, given.row); };

    std::vector<ExerciseMark> marks;
    for (const StudentIndex member : work.members) {
        const auto set = overrides_.find({member, record.id});
        const bool isSet = set != overrides_.end();
        ExerciseMark mark =
            markOf(work.picked, shared, isSet ? std::optional(set->second) : std::nullopt,
                   isSet && isOld(set->second));
        std::ranges::copy(attempt.notes, std::back_inserter(mark.notes));
        std::ranges::copy(notes, std::back_inserter(mark.notes));
        std::ranges::copy(notes, std::back_inserter(mark.studentNotes));
        mark.gradedFiles = pathsOf(work.picked, attempt);
        mark.isSubmitter = member == work.members[0];
        mark.inATeam = work.members.size() > 1;
        completeMark(mark, record, handMarksOf(record, member, work.members, handRows_, isOld),
                     late);
        marks.push_back(std::move(mark));
    }
    return marks;
}

std::vector<Record> Marking::records() const {
    std::map<StudentIndex, Record> all;
    const auto rowOf = [&](StudentIndex index) -> std::vector<ExerciseMark>& {
        const Student& student = students_[index];
        Record& record =
            all.try_emplace(index, Record{index, student.key, student.person}).first->second;
        record.marks.resize(term_.exercises.size());
        return record.marks;
    };
    for (std::size_t e = 0; e < term_.exercises.size(); ++e) {
        const TermExercise& record = term_.exercises[e];
        // The tables may give points to a student who has handed in nothing.
        for (const auto& [target, set] : overrides_) {
            if (target.second == record.id) {
                rowOf(target.first)[e] = markOf({}, nullptr, set, false);
            }
        }
        const auto never = [](const HandRow&) { return false; };
        for (const auto& [target, rows] : handRows_) {
            if (target.second == record.id) {
                completeMark(rowOf(target.first)[e], record,
                             handMarksOf(record, target.first, {}, handRows_, never), {});
            }
        }
        for (const Graded& graded : graded_[e]) {
            std::vector<ExerciseMark> marks = marksOf(record, graded);
            for (std::size_t i = 0; i < marks.size(); ++i) {
                rowOf(graded.work.members[i])[e] = std::move(marks[i]);
            }
        }
    }
    std::vector<Record> records;
    records.reserve(all.size());
    for (auto& [index, record] : all) {
        records.push_back(std::move(record));
    }
    std::ranges::sort(records, {}, &Record::key);
    return records;
}

FileTree Marking::blankTables() const {
    HandParts parts;
    for (const Exercise& exercise : course_.exercises) {
        parts[exercise.id] = exercise.byHand;
    }
    return {{"overrides.csv", overridesTemplate},
            {"teams.csv", teamsTemplate},
            {"points.csv", handPointsTemplate(parts)},
            {"extensions.csv", extensionsTemplate}};
}

FileTree Marking::sources() const {
    FileTree files;
    for (std::size_t e = 0; e < term_.exercises.size(); ++e) {
        const TermExercise& record = term_.exercises[e];
        for (const auto& [name, hash] : record.starter) {
            files["starters/" + record.id + "/" + name] = texts_[hash];
        }
        for (const Graded& graded : graded_[e]) {
            for (const auto& [name, hash] : graded.work.picked.files) {
                if (record.starter.contains(name)) {
                    files["submissions/" + record.id + "/" + graded.task.student + "/" + name] =
                        texts_[hash];
                }
            }
        }
    }
    return files;
}

} // namespace gpulab
