// CSV as spreadsheets and platforms write it. What is not changed is written back byte for byte.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace gpulab {

class Csv {
public:
    /// The separator is a comma, a semicolon or a tab, or the one that a first line `sep=` names.
    /// UTF-16 is converted to UTF-8.
    /// @throws UsageError naming `name` and the line of a quote that does not close.
    Csv(std::string bytes, std::string name);

    std::size_t rows() const { return rowStarts_.size() - 1; }
    std::size_t columns(std::size_t row) const { return rowStarts_.at(row + 1) - rowStarts_[row]; }
    char separator() const { return separator_; }

    /// As UTF-8, without its quotes and outer spaces; "" beyond the end of a row.
    std::string cell(std::size_t row, std::size_t column) const;
    bool isBlank(std::size_t row) const;

    /// Whether its first cell that is not empty begins with '#'.
    bool isComment(std::size_t row) const;

    /// "file.csv:12", for a message.
    std::string placeOf(std::size_t row) const;

    /// A number with a decimal point or comma, and perhaps with its thousands marked. Whether
    /// "1,000" is one or a thousand follows from the file's other numbers and its separator; where
    /// those do not tell, it is no number.
    std::optional<double> number(std::size_t row, std::size_t column) const;
    std::optional<double> numberIn(std::string text) const;

    /// The first column that has one of these titles in `row`. Case, spaces and punctuation do not
    /// matter.
    std::optional<std::size_t> column(std::initializer_list<const char*> titles,
                                      std::size_t row = 0) const;

    /// For bytes(). It writes two decimals, as the file's other numbers are written.
    void setNumber(std::size_t row, std::size_t column, double value);
    void setText(std::size_t row, std::size_t column, const std::string& text);
    void clear(std::size_t row, std::size_t column) { changes_[row][column].clear(); }

    std::string bytes() const;

private:
    struct Span {
        std::uint32_t begin, end;
    };

    std::string_view textAt(Span span) const {
        return {&bytes_[span.begin], span.end - span.begin};
    }
    void split(std::size_t start);
    void findDecimalMark();

    std::string bytes_, name_;
    char separator_ = ',';
    bool isUtf8_ = true;                 ///< Or else Windows-1252.
    char decimalMark_ = '\0';            ///< '\0' if the file does not show it.
    std::vector<Span> cells_;            ///< With their quotes.
    std::vector<std::size_t> rowStarts_; ///< Into `cells_`, and then its size.
    std::map<std::size_t, std::map<std::size_t, std::string>> changes_; ///< By row and column.
};

} // namespace gpulab
