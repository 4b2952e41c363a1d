// Fills in the instructor's own Canvas export or Moodle grading worksheet.
#pragma once

#include "classroom/csv.h"
#include "classroom/records.h"

namespace gpulab {

class Gradebook {
public:
    /// `column` is the title of the one to fill, or empty if that is plain.
    /// @throws UsageError if the file is neither platform's, or the column cannot be told.
    Gradebook(const fs::path& file, const std::string& column,
              const std::vector<Exercise>& exercises);

    /// Writes each total, scaled to the column's maximum, and no other cell. Returns who did not
    /// match.
    std::vector<std::string> fill(const std::vector<Record>& records,
                                  const std::vector<Exercise>& exercises);

    std::string bytes() const { return csv_.bytes(); }

private:
    void findCanvasColumn(const std::string& title, const std::vector<Exercise>& exercises);
    void findMoodleColumn(const std::string& title);
    std::vector<std::size_t> rowsOf(const Person& person) const;

    struct Student {
        std::size_t row = 0;
        std::string name;
        std::vector<std::string> ids; ///< The platform's own first. All are in lower case.
        std::optional<double> maximum;
    };

    std::string file_;
    Csv csv_;
    std::size_t column_ = 0;
    std::vector<Student> students_;
};

} // namespace gpulab
