#include "classroom/classroom.h"

#include "classroom/archive_reader.h"
#include "classroom/attempts.h"
#include "classroom/names.h"
#include "classroom/settle.h"
#include "classroom/term_migration.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <algorithm>
#include <span>

namespace gpulab {

Classroom::Classroom(const Store& store, const Course& course, Texts& texts, TermUpdate update)
    : store_(store), course_(course), texts_(texts), update_(std::move(update)),
      migrated_(!fs::exists(store.state("term.json")) && !fs::exists(store.state("files.json"))),
      term_(migrated_ ? termFromResults(store, course, texts) : readTerm(store.state("term.json"))),
      owned_(store, term_), sheets_(term_, texts) {
    ++term_.runs;
    addExercises();
    if (!update_.remove) {
        sheets_.link(update_.exercises, update_.gradebook, update_.column);
    }
    if (!update_.download.empty()) {
        addDownload();
    }
    identify();
    if (!update_.student.empty()) {
        const std::vector<StudentIndex> named = students_.named(update_.student);
        subjects_ = {named.begin(), named.end()};
    }
    if (update_.remove) {
        remove();
    } else if (!update_.files.empty()) {
        settleFiles();
    }
    if (!update_.gradebook.empty()) {
        takeMoodleTimes();
    }
    marking_.emplace(store_, course_, texts_, term_, students_, members_,
                     update_.remove ? std::vector<std::string>() : update_.exercises);
    owned_.refuseOthers(term_);
}

void Classroom::addExercises() {
    std::string zone = "UTC";
    for (const TermExercise& record : term_.exercises) {
        if (record.due.known()) {
            zone = record.due.zone;
        }
    }
    for (const std::string& id : update_.exercises) {
        if (term_.find(id) == nullptr) {
            if (update_.download.empty() && update_.files.empty()) {
                throw UsageError(store_.folder().string() + " has no marks for " + id +
                                 (update_.remove ? "" : " yet. Name a download to grade."));
            }
            term_.exercises.push_back({id});
        }
        if (update_.remove) {
            continue;
        }
        TermExercise& record = *term_.find(id);
        if (update_.due == "none") {
            record.due = {};
        } else if (!update_.due.empty()) {
            record.due = parseDueDate(update_.due, record.due.known() ? record.due.zone : zone);
        }
        if (update_.visibility) {
            record.visibility = *update_.visibility;
            record.visibilityGiven = true;
        }
        updateFromCourse(record, course_.exercise(id), texts_);
        if (!update_.hosted) { // A platform has its own due dates, and its own marking by hand.
            record.late = course_.exercise(id).late;
            record.byHand = course_.exercise(id).byHand;
        }
    }
    for (TermExercise& record : term_.exercises) {
        if (const Exercise* exercise = course_.find(record.id)) {
            record.title = exercise->title;
            record.weight = exercise->weight;
        }
    }
}

/// One submission is named after its path, and `gpulab pack` gives everybody's the same name.
void Classroom::nameSender(Sender& sender) const {
    const std::string name = plainFileName(sender.people[0].name);
    const bool isGeneric =
        name == "submission" || std::ranges::any_of(course_.exercises, [&](const Exercise& e) {
            return name == lowercase(e.id) || std::ranges::count(e.knownFiles(), name) > 0;
        });
    const auto isKnown = [&](const Person& person) { return !students_.find(person.name).empty(); };
    if (!update_.student.empty() && (isGeneric || !students_.find(update_.student).empty())) {
        sender = students_.senderFor(
            students_.named(update_.student)[0],
            Sheets::scopeOf(term_.exercises[term_.indexOf(update_.exercises[0])]));
    } else if (isGeneric && students_.size() > 0 && !isKnown(sender.people[0]) &&
               std::ranges::none_of(sender.readings, isKnown)) {
        throw UsageError(update_.download.string() +
                         " does not say whose it is. Add --student NAME --again.");
    }
}

/// One student's subfolders can look like a class, but then none is named after a known student.
bool Classroom::isOneStudentsFolder() const {
    const auto isKnown = [&](const std::string& word) { return !students_.find(word).empty(); };
    const std::string name = withoutArchiveEnding(resolved(update_.download).filename());
    return (isKnown(update_.student) || isKnown(name)) &&
           std::ranges::none_of(download_->handins, [&](const Handin& handin) {
               return isKnown(handin.sender.people[0].name);
           });
}

void Classroom::addDownload() {
    download_ = openDownload(update_.download, update_.single, course_, texts_);
    const bool fewFolders = download_->layout == Layout::Folders && download_->handins.size() <= 3;
    if (fewFolders || download_->layout == Layout::Single) {
        identify(); // Whose it is depends on who was known before this download.
    }
    if (fewFolders && isOneStudentsFolder()) {
        download_ = openDownload(update_.download, true, course_, texts_);
    }
    if (download_->layout == Layout::Single) {
        nameSender(download_->handins[0].sender);
    }
    Starters starters(course_, term_.starters);
    term_.starters = starters.versions();
    const std::vector<Exercise> graded = course_.named(update_.exercises);
    const ImportContext context{
        course_,    graded,        starters, texts_, fs::weakly_canonical(update_.download),
        term_.runs, update_.hosted};
    for (const Exercise& exercise : graded) {
        addAttempts(*term_.find(exercise.id), exercise, *download_, context);
    }
}

/// The earliest download comes first, so that a student's key stays what it was.
void Classroom::identify() {
    students_ = {};
    subjects_.clear();
    sheets_.enroll(students_);
    std::map<std::pair<int, std::size_t>, std::vector<std::size_t>> downloads;
    members_.assign(term_.exercises.size(), {});
    for (std::size_t e = 0; e < term_.exercises.size(); ++e) {
        const std::vector<Attempt>& attempts = term_.exercises[e].attempts;
        members_[e].resize(attempts.size());
        for (std::size_t a = 0; a < attempts.size(); ++a) {
            downloads[{attempts[a].arrival, e}].push_back(a);
        }
    }
    for (const auto& [download, attempts] : downloads) {
        const TermExercise& record = term_.exercises[download.second];
        std::vector<Sender> senders;
        for (const std::size_t a : attempts) {
            senders.push_back(record.attempts[a].sender);
        }
        const auto members = students_.identify(senders, Sheets::scopeOf(record));
        for (std::size_t i = 0; i < attempts.size(); ++i) {
            members_[download.second][attempts[i]] = members[i];
            if (download_ && record.isAmong(update_.exercises) &&
                std::ranges::binary_search(download_->handins, senders[i].key, {},
                                           [](const Handin& h) { return h.sender.key; })) {
                subjects_.insert(members[i].begin(), members[i].end());
            }
        }
    }
    for (const TermExercise& record : term_.exercises) {
        for (const std::vector<Sender>& team : record.teams) {
            students_.identify(team, Sheets::scopeOf(record));
        }
    }
    students_.assignKeys();
}

void Classroom::remove() {
    for (std::size_t e = 0; e < term_.exercises.size(); ++e) {
        std::vector<Attempt>& attempts = term_.exercises[e].attempts;
        for (std::size_t a = attempts.size();
             term_.exercises[e].isAmong(update_.exercises) && a-- > 0;) {
            std::vector<StudentIndex> others = members_[e][a];
            if (std::erase_if(others, [&](StudentIndex one) { return subjects_.contains(one); }) ==
                0) {
                continue;
            }
            if (others.empty()) {
                attempts.erase(attempts.begin() + static_cast<std::ptrdiff_t>(a));
                continue;
            }
            // The rest of a platform's team keep their work.
            const std::string scope = Sheets::scopeOf(term_.exercises[e]);
            attempts[a].sender = students_.senderFor(others[0], scope);
            attempts[a].returnName.clear(); // It would reach the student who was removed.
            for (const StudentIndex other : std::span(others).subspan(1)) {
                attempts[a].sender.people.push_back(students_.senderFor(other, scope).people[0]);
            }
        }
    }
    if (update_.student.empty()) {
        std::erase_if(term_.exercises, [&](const TermExercise& record) {
            return record.isAmong(update_.exercises);
        });
    }
    identify();
}

void Classroom::settleFiles() {
    TermExercise& record = *term_.find(update_.exercises[0]);
    std::vector<std::vector<StudentIndex>>& members = members_[term_.indexOf(record.id)];
    const auto isTheirs = [&](const auto& some) { return sharesAStudent(some, subjects_); };
    if (std::ranges::none_of(members, isTheirs)) { // No download had it: it came by e-mail, say.
        record.attempts.push_back(
            {.sender = students_.senderFor(*subjects_.begin(), Sheets::scopeOf(record)),
             .layout = Layout::Single,
             .fingerprint = "named",
             .arrival = term_.runs});
        members.push_back({*subjects_.begin()});
    }
    std::vector<Attempt*> attempts;
    for (std::size_t a = members.size(); a-- > 0;) {
        if (isTheirs(members[a])) {
            attempts.push_back(&record.attempts[a]);
        }
    }
    settle(attempts, update_.files, course_.exercise(record.id), texts_, term_.runs);
}

/// A Moodle download has no times. The worksheet has that of each student's last attempt.
void Classroom::takeMoodleTimes() {
    const fs::path origin = download_ ? fs::weakly_canonical(update_.download) : fs::path();
    for (std::size_t e = 0; e < term_.exercises.size(); ++e) {
        TermExercise& record = term_.exercises[e];
        std::map<StudentIndex, std::vector<Attempt*>> attemptsOf;
        for (std::size_t a = 0; record.isAmong(update_.exercises) && a < record.attempts.size();
             ++a) {
            if (record.attempts[a].layout == Layout::Moodle) {
                attemptsOf[members_[e][a][0]].push_back(&record.attempts[a]);
            }
        }
        for (const auto& [student, attempts] : attemptsOf) {
            Attempt& last = *std::ranges::max(attempts, {}, &Attempt::arrival);
            const DateTime time = sheets_.handedIn(record, student);
            // If an attempt has that time already, the worksheet says nothing new.
            if (!time.known() || std::ranges::count(attempts, time, &Attempt::time) > 0) {
                continue;
            }
            const bool inDownload = download_ && last.origin == origin;
            if (!last.time.known() || (inDownload && isEarlier(last.time, time))) {
                last.earlierTime = last.earlierTime.known() ? last.earlierTime : last.time;
                last.time = time;
            } else if (const std::string note =
                           "the worksheet has a later submission, so grade a new download";
                       isEarlier(last.time, time) && std::ranges::count(last.notes, note) == 0) {
                last.notes.push_back(note);
            }
        }
    }
}

void Classroom::saveTerm() const {
    texts_.keep(term_.texts());
    writeFile(store_.state("term.json"), termJson(term_), Flush::ToDisk);
}

void Classroom::save(const std::vector<GradingTask>& tasks) {
    if (migrated_) {
        keepEarlierTables(store_);
    }
    saveTerm();
    std::vector<std::string> paths;
    paths.reserve(tasks.size());
    for (const GradingTask& task : tasks) {
        paths.push_back(Store::resultPath(task.student, task.exercise));
    }
    owned_.expect(paths);
    store_.keepSeed();
    for (const auto& [name, text] : marking_->blankTables()) {
        if (!fs::exists(fs::symlink_status(store_.folder() / name))) {
            writeFile(store_.folder() / name, text);
        }
    }
}

FileTree Classroom::gradebooks(const std::vector<Record>& records, GradingSummary& summary) {
    return sheets_.fill(records, update_.exercises, summary);
}

void Classroom::publish(const FileTree& files) {
    owned_.refuseOthers(term_); // Judging takes long enough for somebody to save a file.
    saveTerm();
    owned_.replaceAll(files);
    texts_.removeAllBut(term_.texts());
}

} // namespace gpulab
