// The term's gradebooks: which exercises go in which column, and filling those in.
#pragma once

#include "classroom/file_tree.h"
#include "classroom/gradebook.h"
#include "classroom/records.h"
#include "report/json.h"

namespace gpulab {

std::vector<Person> peopleOf(const Gradebook& book);

/// A key of Term::cellsWritten.
std::string cellName(const Gradebook& book, const GradebookLink& link, const std::string& student);

/// A sheet is one gradebook of the term, which a later export of it replaces. Canvas has one for
/// the course, and Moodle one for each assignment.
class Sheets {
public:
    Sheets(Term& term, Texts& texts) : term_(term), texts_(texts) {}

    /// Links the exercises `ids` to a gradebook and a column. Without `file` and `column` they keep
    /// those that they have, or else take the course's Canvas gradebook. @throws UsageError
    void link(const std::vector<std::string>& ids, const fs::path& file, const std::string& column);

    /// Adds the students of every sheet.
    void enroll(Students& students);

    /// Names the assignment, since Moodle numbers its participants anew for each.
    static std::string scopeOf(const TermExercise& exercise);

    /// When the exercise's worksheet says that the student handed in. After enroll().
    DateTime handedIn(const TermExercise& exercise, StudentIndex student) const;

    /// The rows of the exercise's worksheet, if that is Moodle's. After enroll().
    std::map<StudentIndex, Person> participants(const TermExercise& exercise) const;

    /// Those whom a sheet lists today. After enroll().
    std::set<StudentIndex> enrolled() const;

    /// Returns the filled gradebooks. It changes no cell that holds somebody else's mark or
    /// comment, and tells `summary` what it has left. Absent students are told only for the
    /// exercises `ids`.
    FileTree fill(const std::vector<Record>& records, const std::vector<std::string>& ids,
                  GradingSummary& summary);

private:
    Gradebook& bookOf(const GradebookLink& link);
    void addGradebook(const std::vector<TermExercise*>& named, const fs::path& file);
    bool isLaterExport(const Gradebook& next, const GradebookLink& link, bool named);
    void chooseColumn(const std::vector<TermExercise*>& named, const std::string& title);
    void assignColumn(const std::vector<TermExercise*>& named, std::size_t column);
    bool fillComment(const std::vector<std::size_t>& exercises, const Record& record,
                     const Gradebook::Row& row, std::size_t column);
    void fillColumn(const std::vector<std::size_t>& exercises, const std::vector<Record>& records,
                    bool named, GradingSummary& summary);

    Term& term_;
    Texts& texts_;
    std::map<std::string, Gradebook> books_;                               ///< By sheet.
    std::map<std::string, std::multimap<StudentIndex, std::size_t>> rows_; ///< Into their students.
};

} // namespace gpulab
