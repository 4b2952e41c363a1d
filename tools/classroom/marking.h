// From the term's record to its marks: what must be judged, and what each student then has.
#pragma once

#include "classroom/file_tree.h"
#include "classroom/final_mark.h"
#include "classroom/grader.h"

namespace gpulab {

/// Whose each attempt is, by exercise and attempt in the term's order.
using AttemptMembers = std::vector<std::vector<std::vector<StudentIndex>>>;

bool sharesAStudent(const std::vector<StudentIndex>& members, const std::set<StudentIndex>& some);

/// Takes the starters, the maximum and the private cases' visibility from today's course.
void updateFromCourse(TermExercise& record, const Exercise& exercise, Texts& texts);

/// Whose work on the named exercises is judged although its result is current.
struct Again {
    bool everybody = false;
    std::set<StudentIndex> students;
};

class Marking {
public:
    /// Reads the instructor's tables. `named` are the exercises of this run.
    /// @throws UsageError naming the line.
    Marking(const Store& store, const Course& course, Texts& texts, Term& term,
            const Students& students, const AttemptMembers& members,
            std::vector<std::string> named);

    /// What has no result yet, or an outdated one. An exercise that the run does not name keeps its
    /// results, unless other files are to be graded for somebody.
    std::vector<GradingTask> tasks(Grader& grader, bool timed, const Again& again);

    /// All the work of these students on the named exercises.
    std::vector<GradingTask> tasksOf(const std::set<StudentIndex>& students, Grader& grader);

    /// Takes in a task's result.
    void take(const GradingTask& task, const Result& result);

    /// The same for each that has been judged and stored.
    void takeStored(const std::vector<GradingTask>& tasks, Grader& grader);

    /// After tasks(), and sorted by the students' keys.
    std::vector<Record> records() const;

    /// The students' graded files and the starters, by their paths in the output folder.
    FileTree sources() const;

    /// What the instructor's tables start as, by their names.
    FileTree blankTables() const;

private:
    struct Graded {
        GradedWork work;      ///< Its files are of the languages that the exercise is offered in.
        PickedFiles handedIn; ///< Of any language.
        GradingTask task;
        std::shared_ptr<const Result> result; ///< Null until it is judged.
        Deadline deadline;
    };

    std::vector<std::vector<StudentIndex>> teamsOf(TermExercise& record, bool fileChanged);
    void findWork();
    void readTables();
    void applyDeadlines();
    bool isOutdated(const TermExercise& record, const GradedWork& work,
                    const std::string& row) const;
    std::vector<ExerciseMark> marksOf(const TermExercise& record, const Graded& graded) const;
    void findResults(std::size_t exercise, const std::function<bool(const Result&)>& accept);

    const Store& store_;
    const Course& course_;
    Texts& texts_;
    Term& term_;
    const Students& students_;
    const AttemptMembers& members_;
    std::vector<std::string> named_;
    Overrides overrides_;
    HandRows handRows_;
    std::vector<ExtensionRow> extensions_;
    std::vector<std::vector<Graded>> graded_; ///< By exercise, in the term's order.
};

} // namespace gpulab
