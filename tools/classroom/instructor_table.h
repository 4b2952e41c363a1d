// What overrides.csv, points.csv and extensions.csv share: a header, comments, and rows that each
// name a student and an exercise.
#pragma once

#include "classroom/csv.h"

#include <filesystem>
#include <functional>

namespace gpulab {

/// The points of every exercise that a row may name, by its id.
using Maxima = std::map<std::string, double>;

class InstructorTable {
public:
    static constexpr std::size_t absent = SIZE_MAX;

    /// A file that is missing or empty reads as `blank`, whose first line is the usual header.
    /// @throws UsageError unless a row has the titles student, exercise and `required`.
    InstructorTable(const std::filesystem::path& file, const std::string& blank,
                    const std::vector<const char*>& required = {});

    const Csv& csv() const { return csv_; }
    std::size_t width() const { return width_; }
    std::string titleOf(std::size_t column) const { return csv_.cell(header_, column); }
    std::size_t column(const char* title) const;
    std::string cell(std::size_t row, const char* title) const;

    /// Leaves out blank rows and comments. A UsageError from `read` gets the row's file and line.
    void forEachRow(const std::function<void(std::size_t row)>& read) const;

    /// These all throw UsageError.
    const Maxima::value_type& exerciseIn(std::size_t row, const Maxima& maxima) const;
    void refuseExtraCells(std::size_t row) const;

    /// "7.5", "75%" or "7.5/10". Only the last form may exceed `maximum`, as extra credit. `owner`
    /// is what has that maximum, for the message.
    double pointsIn(const std::string& text, double maximum, const std::string& owner) const;

private:
    Csv csv_;
    std::size_t header_ = 0, width_ = 0;
    std::vector<std::string> titles_; ///< As they are compared.
};

} // namespace gpulab
