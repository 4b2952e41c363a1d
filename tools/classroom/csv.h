// CSV as spreadsheets and platforms write it. What is not changed is written back byte for byte.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpulab {

class Csv {
public:
    /// The separator is a comma, a semicolon or a tab. UTF-16 is converted to UTF-8.
    /// @throws UsageError naming `name` and the line of a quote that does not close.
    Csv(std::string bytes, const std::string& name);

    std::size_t rows() const { return rows_.size(); }
    std::size_t columns(std::size_t row) const { return rows_.at(row).cells.size(); }

    /// As UTF-8, without its quotes and outer spaces; "" beyond the end of a row.
    std::string cell(std::size_t row, std::size_t column) const;
    bool isBlank(std::size_t row) const;

    /// A number with a decimal point or comma.
    std::optional<double> number(std::size_t row, std::size_t column) const;

    /// The first column with one of these titles, in any case.
    std::optional<std::size_t> column(std::initializer_list<std::string> titles) const;

    /// Writes at most two decimals, as the file's other numbers are written.
    void setNumber(std::size_t row, std::size_t column, double value);

    std::string bytes() const;

private:
    struct Row {
        std::vector<std::string> cells; ///< With their quotes.
        std::string ending;
    };

    std::string mark_; ///< The byte-order mark.
    char separator_ = ',';
    bool decimalComma_ = false;
    std::vector<Row> rows_;
};

} // namespace gpulab
