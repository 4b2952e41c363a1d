// A Canvas gradebook export or a Moodle grading worksheet: its students and its columns.
#pragma once

#include "classroom/csv.h"
#include "classroom/person.h"

namespace gpulab {

class Gradebook {
public:
    struct Row {
        std::size_t index = 0; ///< In the file.
        Person person;
        std::string handedIn; ///< Moodle's time of the submission, as it is written.
    };

    /// @throws UsageError if it is neither platform's.
    Gradebook(std::string bytes, std::string name);

    bool isMoodle() const { return moodle_; }
    const std::vector<Row>& students() const { return students_; }
    Csv& table() { return csv_; }

    std::string titleOf(std::size_t column) const { return csv_.cell(header_, column); }

    /// What names a column in every export: Canvas's number for it, or else its title.
    std::string idOf(std::size_t column) const;

    /// The one column with this title, or with this number of Canvas's.
    std::optional<std::size_t> columnNamed(const std::string& text) const;

    /// A worksheet's grades, or the one assignment whose title is or holds one of `names`.
    std::optional<std::size_t> columnFor(const std::vector<std::string>& names) const;

    /// A worksheet's feedback comments, if the assignment has those.
    std::optional<std::size_t> commentsColumn() const;

    /// The columns that could be filled.
    std::vector<std::size_t> assignments() const;

    /// Asks for --column, and lists the choices.
    std::string askForColumn() const;

    /// The points that full marks earn. @throws UsageError if the file does not say.
    double maximumOf(std::size_t column) const;

private:
    bool readCanvas();
    bool readMoodle();
    void describeParticipants(std::size_t identifier);
    std::optional<std::size_t> titled(std::initializer_list<const char*> titles) const;
    std::optional<std::size_t> pointsPossibleRow() const;
    std::optional<std::size_t> maximumColumn() const;
    std::vector<std::size_t> timeColumns() const;
    std::optional<std::size_t> submissionTimeColumn() const;

    std::string name_;
    Csv csv_;
    bool moodle_ = false;
    std::size_t header_ = 0;
    std::vector<Row> students_;
    std::vector<std::size_t> otherRows_; ///< Canvas's rows with no ID.
};

} // namespace gpulab
