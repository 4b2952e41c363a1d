// The record of a term: all that was handed in and decided. With the results, the course and the
// instructor's tables, it gives every file in the output folder.
#pragma once

#include "classroom/student_files.h"

namespace gpulab {

/// A source file of an attempt, which an instructor can name.
struct AttemptFile {
    std::string path, hash;
    std::string name; ///< The exercise's file that it could stand for, or "".
    bool untouched = false;
    bool markedLate = false;
};

/// What one download had from one sender, for one exercise.
struct Attempt {
    Sender sender;
    Layout layout = Layout::Folders;
    std::string fingerprint; ///< Of all its files. It is empty if they are no longer known.
    std::string origin;      ///< The download that it was last seen in.
    int arrival = 0;         ///< The run that brought it.
    int settled = 0;         ///< The run in which an instructor named its files.
    std::int64_t upload = 0; ///< Canvas's greatest number among them.
    DateTime time;
    bool markedLate = false;
    std::string lateness; ///< A Lateness::text() from an older grades.csv, which has no times.
    std::vector<AttemptFile> files;
    std::vector<std::string> notes; ///< For the instructor alone.
    PickedFiles picked;
    /// What an earlier worksheet said. Either it was out of date, or the files have not changed.
    DateTime earlierTime;
    std::string returnName; ///< Under which the platform takes feedback, or "".
};

struct Lateness {
    enum class Status : std::uint8_t { OnTime, Late, Unknown };
    Status status = Status::OnTime;
    std::string delay; ///< Such as "1 h 5 min", if it is late and the time is known.

    /// As grades.csv has it: "", "unknown", "late" or the delay.
    std::string text() const;
    static Lateness fromText(const std::string& text);
};

/// Where an exercise's marks go.
struct GradebookLink {
    std::string text;   ///< The gradebook's hash in Texts, or "" if there is none.
    std::string origin; ///< The file that it was read from.
    std::string sheet;  ///< Names it in the output folder. Exercises that share it share this.
    std::string column; ///< Gradebook::idOf(), or "" while none is chosen.
};

/// An exercise as it was when it was last graded. The course need no longer have it.
struct TermExercise {
    std::string id, title;
    double weight = 1, maxScore = 0;
    FileHashes starter; ///< In each language that it is offered in.
    DateTime due;
    Visibility visibility = Visibility::AfterPublished;
    bool visibilityGiven = false; ///< By --visibility, and not by private.toml.
    GradebookLink gradebook;
    std::vector<std::vector<Sender>> teams; ///< Whole, since a member may have no attempt.
    std::string teamsFile;                  ///< The hash of the teams.csv that they are from.
    std::vector<Attempt> attempts;
    std::vector<HandPart> byHand;
    LatePolicy late;

    /// `maxScore` is what judging can give. This has the points by hand too.
    double maxPoints() const { return maxScore + pointsOf(byHand); }
    bool isAmong(const std::vector<std::string>& ids) const;
};

struct Term {
    int runs = 0;
    std::vector<TermExercise> exercises;
    StarterVersions starters;
    std::string teamsFile; ///< Its hash when it was last read.
    std::string lastSheet; ///< The one that gradebook.csv holds.
    /// Students whom an earlier gradebook had and its successor has not, by sheet.
    std::map<std::string, std::vector<Person>> formerStudents;
    /// The last run whose attempts each row of the instructor's tables can have been written for.
    std::map<std::string, int> overridesSince;
    /// The marks that were put in each gradebook cell, the oldest first.
    std::map<std::string, std::vector<double>> cellsWritten;
    /// The same for the hashes of the comments in Moodle's worksheets.
    std::map<std::string, std::set<std::string>> commentsWritten;

    TermExercise* find(const std::string& id);
    std::size_t indexOf(const std::string& id) const;

    /// The hashes of all the texts that it refers to.
    std::set<std::string> texts() const;
};

std::string termJson(const Term& term);

/// @throws UsageError if the file is damaged, or a newer gpulab wrote it.
Term readTerm(const fs::path& file);

} // namespace gpulab
