// Applies one run's options and download to the term's record. Nothing is written before save().
#pragma once

#include "classroom/download.h"
#include "classroom/marking.h"
#include "classroom/owned_files.h"
#include "classroom/sheets.h"

namespace gpulab {

/// The options of one run of `grade`. What is left empty stays as the record has it.
struct TermUpdate {
    std::vector<std::string> exercises;
    fs::path download, gradebook;
    std::string column, due;
    std::optional<Visibility> visibility;
    bool single = false, hosted = false;

    std::string student;            ///< Whom `files` and `remove` apply to.
    std::vector<std::string> files; ///< To grade, in the place of those that were picked.
    bool remove = false;            ///< The student's attempts, or else the exercises.
};

class Classroom {
public:
    /// @throws UsageError for any fault in `update`, the instructor's tables or the folder.
    Classroom(const Store& store, const Course& course, Texts& texts, TermUpdate update);

    const Term& term() const { return term_; }
    const std::optional<Download>& download() const { return download_; }
    const Students& students() const { return students_; }
    const AttemptMembers& members() const { return members_; }
    const Sheets& sheets() const { return sheets_; }

    Marking& marking() { return *marking_; }

    /// The students whom the update names, or else those in its download.
    const std::set<StudentIndex>& subjects() const { return subjects_; }

    /// Stores the record, before `tasks` are judged.
    void save(const std::vector<GradingTask>& tasks);

    /// The filled-in gradebooks, by their paths in the output folder.
    FileTree gradebooks(const std::vector<Record>& records, GradingSummary& summary);

    /// Makes `files` what the folder holds, and stores the record.
    void publish(const FileTree& files);

private:
    void addExercises();
    void nameSender(Sender& sender) const;
    bool isOneStudentsFolder() const;
    void addDownload();
    void identify();
    void remove();
    void settleFiles();
    void takeMoodleTimes();
    void saveTerm() const;

    const Store& store_;
    const Course& course_;
    Texts& texts_;
    TermUpdate update_;
    bool migrated_;
    Term term_;
    OwnedFiles owned_;
    Sheets sheets_;
    std::optional<Download> download_;
    Students students_;
    AttemptMembers members_;
    std::set<StudentIndex> subjects_;
    std::optional<Marking> marking_;
};

} // namespace gpulab
