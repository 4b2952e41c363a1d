#include "classroom/gradebook.h"

#include "report/text.h"

#include <gpulab/base/errors.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

namespace gpulab {

namespace {

constexpr const char* digitCharacters = "0123456789";
constexpr std::size_t noColumn = SIZE_MAX;

/// Titles and notes may stand above the header, but no more of them than this.
constexpr std::size_t maxLeadingRows = 30;

/// "Lab 3" and "1234" for "Lab 3 (1234)". Canvas's read-only totals have no such number.
std::pair<std::string, std::string> splitTitle(const std::string& title) {
    const std::size_t open = title.rfind('(');
    if (open == title.npos || !title.ends_with(')') || open + 2 == title.size() ||
        title.find_first_not_of(digitCharacters, open + 1) != title.size() - 1) {
        return {title, ""};
    }
    return {trimmed(title.substr(0, open)), title.substr(open + 1, title.size() - open - 2)};
}

/// "123" for "Participant 123" in any language.
std::optional<std::string> participantIn(const std::string& text) {
    const std::size_t number = text.find_first_of(digitCharacters);
    if (number == text.npos || number == 0 ||
        text.find_first_not_of(digitCharacters, number) != text.npos) {
        return std::nullopt;
    }
    return text.substr(number);
}

/// The first column in which most rows below the header have a participant of their own.
std::optional<std::size_t> participantColumn(const Csv& csv, std::size_t header) {
    for (std::size_t column = 0; header < csv.rows() && column < csv.columns(header); ++column) {
        std::set<std::string> numbers;
        std::size_t filled = 0;
        for (std::size_t row = header + 1; row < csv.rows(); ++row) {
            filled += csv.cell(row, column).empty() ? 0 : 1;
            if (const auto number = participantIn(csv.cell(row, column))) {
                numbers.insert(*number);
            }
        }
        if (2 * numbers.size() > filled) {
            return column;
        }
    }
    return std::nullopt;
}

bool isEmail(const std::string& text) {
    return text.find('@') != text.npos && text.find(' ') == text.npos;
}

} // namespace

Gradebook::Gradebook(std::string bytes, std::string name)
    : name_(std::move(name)), csv_(std::move(bytes), name_) {
    if (!readCanvas() && !readMoodle()) {
        throw UsageError(
            name_ +
            " is neither a Canvas gradebook export, with the columns Student and ID, nor a Moodle "
            "grading worksheet, whose rows are named like \"Participant 123\".");
    }
}

std::optional<std::size_t> Gradebook::titled(std::initializer_list<const char*> titles) const {
    return csv_.column(titles, header_);
}

bool Gradebook::readCanvas() {
    for (header_ = 0; !titled({"ID"}) || !titled({"Student", "LastName"}); ++header_) {
        if (header_ == maxLeadingRows) {
            return false;
        }
    }
    const std::size_t id = *titled({"ID"});
    const std::size_t name = *titled({"Student", "LastName"});
    const std::size_t firstName = titled({"FirstName"}).value_or(noColumn);
    const std::array aliases{titled({"SIS User ID"}), titled({"SIS Login ID"}),
                             titled({"Integration ID"}), titled({"Email", "Email address"})};
    for (std::size_t row = header_ + 1; row < csv_.rows(); ++row) {
        const std::optional<double> number = csv_.number(row, id); // It may be saved as "1,234".
        if (!number) {
            otherRows_.push_back(row);
            continue;
        }
        Person person{csv_.cell(row, name), fmt::format("{:.0f}", *number), "", Numbering::Canvas};
        if (firstName != noColumn) {
            person.name += ", " + csv_.cell(row, firstName);
        }
        for (const std::optional<std::size_t>& column : aliases) {
            std::string alias = csv_.cell(row, column.value_or(noColumn));
            if (isEmail(alias) && person.email.empty()) {
                person.email = std::move(alias);
            } else if (!alias.empty()) {
                person.aliases.push_back(std::move(alias));
            }
        }
        students_.push_back({row, std::move(person)});
    }
    return true;
}

/// The titles are in the user's language. Where they are not English, this goes by what the cells
/// hold and by Moodle's order of the columns.
bool Gradebook::readMoodle() {
    std::optional<std::size_t> identifier;
    for (std::size_t row = 0; !identifier && row < maxLeadingRows; ++row) {
        identifier = csv_.column({"Identifier"}, header_ = row);
    }
    if (!identifier && !csv_.column({"SIS User ID", "SIS Login ID"})) {
        // The header is the first row that is too wide for a title.
        header_ = 0;
        while (header_ < csv_.rows() && csv_.cell(header_, 2).empty()) {
            ++header_;
        }
        identifier = participantColumn(csv_, header_);
    }
    for (std::size_t row = header_ + 1; identifier && row < csv_.rows(); ++row) {
        const std::string text = csv_.cell(row, *identifier);
        if (const auto id = participantIn(text)) {
            students_.push_back({row, {text, *id, "", Numbering::Moodle, {text}}});
        }
    }
    moodle_ = !students_.empty();
    if (moodle_) {
        describeParticipants(*identifier);
    }
    return moodle_;
}

void Gradebook::describeParticipants(std::size_t identifier) {
    const bool english = titled({"Identifier"}).has_value();
    const bool blind = titled({"Status"}) == identifier + 1; // Then there are no names.
    const std::size_t name =
        titled({"Full name"}).value_or(english || blind ? noColumn : identifier + 1);
    const std::size_t handedIn = submissionTimeColumn().value_or(noColumn);
    const std::size_t grade = columnFor({}).value_or(csv_.columns(header_));
    const std::set known{titled({"ID number"}), titled({"Username"})};
    const std::optional<std::size_t> group = titled({"Group"});
    for (Row& student : students_) {
        Person& person = student.person;
        student.handedIn = csv_.cell(student.index, handedIn);
        for (std::size_t column = 0; column < (english ? csv_.columns(header_) : grade); ++column) {
            const std::string text = csv_.cell(student.index, column);
            const bool likeANumber =
                text.find_first_of(digitCharacters) != text.npos && text.find(' ') == text.npos;
            if (text.empty() || column == identifier) {
                continue;
            }
            if (column == name) {
                person.name = text;
            } else if (isEmail(text) && person.email.empty()) {
                person.email = text;
            } else if (english ? known.contains(column) : likeANumber) {
                person.aliases.push_back(text);
            }
            if (english ? column == group : column != name) {
                person.groups.push_back(text);
            }
        }
    }
}

std::optional<std::size_t> Gradebook::maximumColumn() const {
    if (const auto column = titled({"Maximum Grade"})) {
        return column;
    }
    for (std::size_t column = csv_.columns(header_); column-- > 0;) {
        const std::optional<double> first = csv_.number(students_[0].index, column);
        if (first > 0 && std::ranges::all_of(students_, [&](const Row& student) {
                return csv_.number(student.index, column) == first;
            })) {
            return column;
        }
    }
    return std::nullopt;
}

/// After the maximum come two columns of times or dashes: the submission's, then the grade's.
std::vector<std::size_t> Gradebook::timeColumns() const {
    std::vector<std::size_t> times;
    for (std::size_t column = maximumColumn().value_or(noColumn); column < csv_.columns(header_);
         ++column) {
        if (std::ranges::all_of(students_, [&](const Row& student) {
                const std::string text = csv_.cell(student.index, column);
                return text == "-" || text.find(':') != text.npos;
            })) {
            times.push_back(column);
        }
    }
    return times;
}

std::optional<std::size_t> Gradebook::submissionTimeColumn() const {
    if (titled({"Identifier"})) {
        return titled({"Last modified (submission)"});
    }
    const std::vector<std::size_t> times = timeColumns();
    return times.size() >= 2 ? std::optional(times[0]) : std::nullopt;
}

/// It is the last column, and follows the time of the grade.
std::optional<std::size_t> Gradebook::commentsColumn() const {
    if (!moodle_) {
        return std::nullopt;
    }
    if (titled({"Identifier"})) {
        return titled({"Feedback comments"});
    }
    const std::vector<std::size_t> times = timeColumns();
    const std::size_t last = csv_.columns(header_) - 1;
    const bool follows = std::ranges::count(times, last - 1) > 0 && times[0] < last - 1;
    return follows && !titleOf(last).empty() ? std::optional(last) : std::nullopt;
}

std::vector<std::size_t> Gradebook::assignments() const {
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < csv_.columns(header_); ++column) {
        if (moodle_ || !splitTitle(titleOf(column)).second.empty()) {
            columns.push_back(column);
        }
    }
    return columns;
}

std::string Gradebook::idOf(std::size_t column) const {
    const std::string number = moodle_ ? "" : splitTitle(titleOf(column)).second;
    return number.empty() ? titleOf(column) : "(" + number + ")";
}

std::optional<std::size_t> Gradebook::columnNamed(const std::string& text) const {
    const std::string wanted = caseFolded(text);
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < csv_.columns(header_); ++column) {
        const auto [title, number] = splitTitle(titleOf(column));
        if (wanted == caseFolded(titleOf(column)) || wanted == caseFolded(title) ||
            (!number.empty() && (wanted == number || wanted == "(" + number + ")"))) {
            found.push_back(column);
        }
    }
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

std::optional<std::size_t> Gradebook::columnFor(const std::vector<std::string>& names) const {
    if (moodle_) {
        const std::optional<std::size_t> maximum = maximumColumn();
        if (titled({"Grade"}) || !(maximum > 0U)) {
            return titled({"Grade"});
        }
        const bool holdsGrades = std::ranges::all_of(students_, [&](const Row& student) {
            const std::string text = csv_.cell(student.index, *maximum - 1);
            const std::optional<double> grade = csv_.numberIn(text);
            return text.empty() || (grade && grade <= csv_.number(student.index, *maximum));
        });
        return holdsGrades ? std::optional(*maximum - 1) : std::nullopt;
    }
    // "Lab 3: Vector add" is the exercise, but "Vector add quiz" is something else.
    static const std::set<std::string> plainWords{"lab", "exercise", "assignment", "homework",
                                                  "hw"};
    std::vector<std::size_t> found;
    for (std::size_t column = 0; column < csv_.columns(header_); ++column) {
        const std::string title = lettersAndDigits(splitTitle(titleOf(column)).first);
        const auto fits = [&](const std::string& name) {
            const std::string core = lettersAndDigits(name);
            if (core.empty() || !title.ends_with(core)) {
                return false;
            }
            std::string lead = title.substr(0, title.size() - core.size());
            lead.erase(lead.find_last_not_of(digitCharacters) + 1);
            return lead.empty() || plainWords.contains(lead);
        };
        if (std::ranges::any_of(names, fits)) {
            found.push_back(column);
        }
    }
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

std::string Gradebook::askForColumn() const {
    std::vector<std::string> titles;
    for (const std::size_t column : assignments()) {
        titles.push_back(titleOf(column));
    }
    return fmt::format("Name the column to fill with --column, by its title{}. {} has: {}",
                       moodle_ ? "" : " or its number", name_, fmt::join(titles, ", "));
}

std::optional<std::size_t> Gradebook::pointsPossibleRow() const {
    for (const char* sign : {"Points Possible", "(read only)"}) {
        for (const std::size_t row : otherRows_) {
            if (csv_.column({sign}, row)) {
                return row;
            }
        }
    }
    // In another language, it is the one row with numbers between the header and the students.
    const std::vector<std::size_t> columns = assignments();
    std::vector<std::size_t> found;
    for (const std::size_t row : otherRows_) {
        if ((students_.empty() || row < students_[0].index) &&
            std::ranges::any_of(columns, [&](auto c) { return csv_.number(row, c).has_value(); })) {
            found.push_back(row);
        }
    }
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

double Gradebook::maximumOf(std::size_t column) const {
    const std::optional<std::size_t> row = moodle_ ? students_[0].index : pointsPossibleRow();
    const std::optional<std::size_t> source = moodle_ ? maximumColumn() : column;
    if (!row) {
        throw UsageError(name_ + " has no row Points Possible, to scale the marks to. Export it "
                                 "again, or add that row below the header.");
    }
    if (!source || (moodle_ && source == column)) {
        throw UsageError(name_ + " has no column with the maximum grade, to scale the marks to. "
                                 "Grade by points, not by a scale, and download it again.");
    }
    const std::optional<double> maximum = csv_.number(*row, *source);
    if (!(maximum > 0)) {
        throw UsageError(fmt::format("{}: the points possible for '{}' are '{}'. Write a plain "
                                     "number above 0, such as 1000, to scale the marks to.",
                                     csv_.placeOf(*row), titleOf(column),
                                     csv_.cell(*row, *source)));
    }
    return *maximum;
}

} // namespace gpulab
