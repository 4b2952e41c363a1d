#include "classroom/csv.h"

#include "classroom/names.h"
#include "report/text.h"

#include <JC/detail/source_text.h>
#include <gpulab/detail/errors.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gpulab {

namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

/// The first that stands outside quotes.
char separatorOf(const std::string& bytes) {
    bool quoted = false;
    for (const char c : bytes) {
        quoted = quoted != (c == '"');
        if (!quoted && (c == ',' || c == ';' || c == '\t')) {
            return c;
        }
    }
    return ',';
}

/// Where the cell at `at` ends, or npos if its quote stays open.
std::size_t endOfCell(const std::string& bytes, std::size_t at, char separator) {
    while (at < bytes.size() && bytes[at] == '"') { // Twice in a row is a quote within.
        at = bytes.find('"', at + 1);
        if (at++ == std::string::npos) {
            return std::string::npos;
        }
    }
    return std::min(bytes.find_first_of(std::string{separator, '\r', '\n'}, at), bytes.size());
}

} // namespace

Csv::Csv(std::string bytes, const std::string& name) {
    if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
        bytes = std::string(byteOrderMark) + jc::detail::decodeText(bytes);
    }
    mark_ = bytes.starts_with(byteOrderMark) ? byteOrderMark : "";
    separator_ = separatorOf(bytes);
    for (std::size_t at = mark_.size(); at < bytes.size();) {
        Row& row = rows_.emplace_back();
        for (bool more = true; more;) {
            const std::size_t end = endOfCell(bytes, at, separator_);
            if (end == std::string::npos) {
                throw detail::UsageError(
                    fmt::format("{}:{}: a quote opens here and never closes", name,
                                1 + std::ranges::count(bytes.substr(0, at), '\n')));
            }
            row.cells.push_back(bytes.substr(at, end - at));
            more = end < bytes.size() && bytes[end] == separator_;
            row.ending = more ? "" : bytes.substr(end, bytes.compare(end, 2, "\r\n") == 0 ? 2 : 1);
            at = end + (more ? 1 : row.ending.size());
        }
    }
    std::ptrdiff_t commas = separator_ == ';' ? 1 : 0;
    for (std::size_t row = 0; row < rows(); ++row) {
        for (std::size_t column = 0; column < columns(row); ++column) {
            const std::string text = number(row, column) ? cell(row, column) : "";
            commas += 2 * (std::ranges::count(text, ',') - std::ranges::count(text, '.'));
        }
    }
    decimalComma_ = commas > 0;
}

std::string Csv::cell(std::size_t row, std::size_t column) const {
    const std::string written = column < columns(row) ? rows_[row].cells[column] : "";
    if (!written.starts_with('"')) {
        return trimmed(jc::detail::decodeText(written));
    }
    std::string text;
    for (std::size_t i = 1; i < written.size(); ++i) {
        const bool doubled = written.compare(i, 2, "\"\"") == 0;
        text.append(doubled || written[i] != '"' ? 1 : 0, written[i]);
        i += doubled ? 1 : 0;
    }
    return trimmed(jc::detail::decodeText(text));
}

bool Csv::isBlank(std::size_t row) const {
    return std::ranges::all_of(rows_.at(row).cells, [](const std::string& c) {
        return c.find_first_not_of(" \"") == c.npos;
    });
}

std::optional<double> Csv::number(std::size_t row, std::size_t column) const {
    std::string text = cell(row, column);
    std::ranges::replace(text, ',', '.');
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    const bool plain =
        !text.empty() && text.find_first_not_of("+-.0123456789eE") == text.npos && *end == '\0';
    return plain && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::size_t> Csv::column(std::initializer_list<std::string> titles) const {
    for (std::size_t column = 0; rows() > 0 && column < columns(0); ++column) {
        if (std::ranges::any_of(titles, [&](const std::string& title) {
                return lowered(title) == lowered(cell(0, column));
            })) {
            return column;
        }
    }
    return std::nullopt;
}

void Csv::setNumber(std::size_t row, std::size_t column, double value) {
    std::string text = fmt::format("{:.2f}", value);
    std::ranges::replace(text, '.', decimalComma_ ? ',' : '.');
    std::vector<std::string>& cells = rows_.at(row).cells;
    cells.resize(std::max(cells.size(), column + 1));
    cells[column] = decimalComma_ && separator_ == ',' ? '"' + text + '"' : text;
}

std::string Csv::bytes() const {
    std::string bytes = mark_;
    for (const Row& row : rows_) {
        for (const std::string& written : row.cells) {
            bytes += &written == row.cells.data() ? written : separator_ + written;
        }
        bytes += row.ending;
    }
    return bytes;
}

} // namespace gpulab
