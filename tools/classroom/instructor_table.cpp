#include "classroom/instructor_table.h"

#include "classroom/person.h"
#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

std::string bytesOrBlank(const fs::path& file, const std::string& blank) {
    const std::string bytes = fs::exists(file) ? readFile(file) : "";
    return trimmed(bytes).size() <= 3 ? blank : bytes; // A byte-order mark may be all there is.
}

} // namespace

InstructorTable::InstructorTable(const fs::path& file, const std::string& blank,
                                 const std::vector<const char*>& required)
    : csv_(bytesOrBlank(file, blank), file) {
    const auto has = [&](const char* title) { return csv_.column({title}, header_).has_value(); };
    while (!has("student") || !has("exercise") || !std::ranges::all_of(required, has)) {
        if (++header_ >= csv_.rows()) {
            throw UsageError(csv_.placeOf(0) + ": the header must be " +
                             blank.substr(0, blank.find('\n')));
        }
    }
    for (std::size_t column = 0; column < csv_.columns(header_); ++column) {
        titles_.push_back(lettersAndDigits(titleOf(column)));
        if (!titleOf(column).empty()) {
            width_ = column + 1;
        }
    }
}

std::size_t InstructorTable::column(const char* title) const {
    const auto found = std::ranges::find(titles_, lettersAndDigits(title));
    return found != titles_.end() ? found - titles_.begin() : absent;
}

std::string InstructorTable::cell(std::size_t row, const char* title) const {
    return csv_.cell(row, column(title));
}

void InstructorTable::forEachRow(const std::function<void(std::size_t row)>& read) const {
    for (std::size_t row = header_ + 1; row < csv_.rows(); ++row) {
        if (csv_.isBlank(row) || csv_.isComment(row) || cell(row, "student").starts_with('#')) {
            continue;
        }
        try {
            if (cell(row, "student").empty() || cell(row, "exercise").empty()) {
                throw UsageError(fmt::format(
                    "a row needs a student and an exercise, with {} between the cells as in the "
                    "header",
                    csv_.separator() == '\t' ? "a tab" : fmt::format("'{}'", csv_.separator())));
            }
            read(row);
        } catch (const UsageError& error) {
            throw UsageError(csv_.placeOf(row) + ": " + error.what());
        }
    }
}

const Maxima::value_type& InstructorTable::exerciseIn(std::size_t row, const Maxima& maxima) const {
    const std::string id = cell(row, "exercise");
    std::vector<std::string_view> ids;
    for (const auto& exercise : maxima) {
        if (caseFolded(exercise.first) == caseFolded(id)) {
            return exercise;
        }
        ids.push_back(exercise.first);
    }
    throw UsageError(fmt::format(
        "a name with a comma needs quotes around it, and the course has no exercise '{}'{}", id,
        suggestion(id, ids)));
}

void InstructorTable::refuseExtraCells(std::size_t row) const {
    for (std::size_t column = width_; column < csv_.columns(row); ++column) {
        if (!csv_.cell(row, column).empty()) {
            throw UsageError("the row has more cells than the header. Put quotes around a cell "
                             "with a comma.");
        }
    }
}

double InstructorTable::pointsIn(const std::string& text, double maximum,
                                 const std::string& owner) const {
    const std::size_t end = std::min(text.find_first_of("/%"), text.size());
    const std::optional<double> number = csv_.numberIn(trimmed(text.substr(0, end)));
    const std::string rest = text.substr(end);
    const bool fraction =
        rest.starts_with('/') && csv_.numberIn(trimmed(rest.substr(1))) == maximum;
    const bool hasSign = number && (*number < 0 || text.starts_with('+'));
    if (!number || hasSign || !(rest.empty() || rest == "%" || fraction)) {
        throw UsageError(fmt::format(
            "the points are '{}'. Write a number from 0 to {:g}.{}", text, maximum,
            hasSign ? " To add or take off points, use the column adjustment of points.csv." : ""));
    }
    const double points = rest == "%" ? *number * maximum / 100 : *number;
    if (points > maximum && !fraction) {
        throw UsageError(fmt::format("{0} is more than the {3}'s {1:g} points. Write a share with "
                                     "a % sign, or extra credit as {2:g}/{1:g}.",
                                     text, maximum, maximum + 1, owner));
    }
    return points;
}

} // namespace gpulab
