#include "classroom/csv.h"

#include "classroom/person.h"
#include "report/chart.h"
#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <regex>
#include <utility>

namespace gpulab {

namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
constexpr std::size_t maxTableBytes = 256 << 20;

/// The separator that most of the first lines have outside quotes. Names and numbers hold commas,
/// so a comma loses a tie. Comments have no say, since a template has more of them than of rows.
char separatorOf(std::string_view bytes) {
    constexpr std::string_view candidates = "\t;,";
    std::array<int, 3> lines{};
    std::array<bool, 3> seen{};
    bool quoted = false;
    bool atStart = true;
    for (const char c : bytes.substr(0, 1 << 16)) {
        if (atStart && c == '#') {
            seen.fill(true);
        }
        atStart = atStart && c == '"';
        if (c == '"') {
            quoted = !quoted;
        }
        if (const std::size_t i = candidates.find(c); !quoted && i != candidates.npos) {
            lines[i] += seen[i] ? 0 : 1;
            seen[i] = true;
        } else if (!quoted && (c == '\n' || c == '\r')) {
            seen = {};
            atStart = true;
        }
    }
    const auto* most = std::ranges::max_element(lines);
    return *most == 0 ? ',' : candidates[most - lines.begin()];
}

/// Where the cell at `at` ends, or npos if its quote stays open.
std::size_t endOfCell(std::string_view bytes, std::size_t at, char separator) {
    at = std::min(bytes.find_first_not_of(' ', at), bytes.size());
    while (at < bytes.size() && bytes[at] == '"') { // Twice in a row is a quote within.
        at = bytes.find('"', at + 1);
        if (at++ == bytes.npos) {
            return bytes.npos;
        }
    }
    while (at < bytes.size() && bytes[at] != separator && bytes[at] != '\r' && bytes[at] != '\n') {
        ++at;
    }
    return at;
}

std::size_t afterLineEnd(std::string_view bytes, std::size_t at) {
    return at + (bytes.substr(std::min(at, bytes.size())).starts_with("\r\n") ? 2 : 1);
}

/// The last point or comma of a number is its decimal mark, unless three digits follow it and it
/// could mark thousands. This gives '\0' for no mark, and '?' if it could be either.
char decimalMarkOf(std::string_view number) {
    const std::size_t last = number.find_last_of(".,");
    const std::size_t first = number.find_first_of(".,");
    if (last == number.npos) {
        return '\0';
    }
    if (first != last) {
        if (number[first] != number[last]) {
            return number[last];
        }
        return number[last] == ',' ? '.' : ','; // A repeated mark separates thousands.
    }
    const bool likeThousands =
        number.size() - last == 4 && last > 0 && last <= 3 && number[0] != '0';
    return likeThousands ? '?' : number[last];
}

} // namespace

Csv::Csv(std::string bytes, std::string name) : bytes_(std::move(bytes)), name_(std::move(name)) {
    if (bytes_.size() > maxTableBytes) {
        throw UsageError(name_ + " is larger than the limit of 256 MiB");
    }
    if (bytes_.starts_with("PK\3\4") || bytes_.starts_with("\xD0\xCF\x11\xE0")) {
        throw UsageError(name_ + " is a spreadsheet program's own file. Save it as CSV.");
    }
    if (bytes_.starts_with("\xFF\xFE") || bytes_.starts_with("\xFE\xFF")) {
        bytes_ = std::string(byteOrderMark) + decodeText(bytes_);
    }
    std::size_t start = bytes_.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
    static const std::regex named("\"?sep=([,;\t|])\"?[,;\t]*[\r\n]", std::regex::icase);
    const std::string head = bytes_.substr(start, 500);
    if (std::smatch m; std::regex_search(head, m, named, std::regex_constants::match_continuous)) {
        separator_ = m.str(1)[0];
        start = afterLineEnd(bytes_, start + m.length() - 1);
    } else {
        separator_ = separatorOf(std::string_view(bytes_).substr(start));
    }
    isUtf8_ = toUtf8(bytes_, "UTF-8") == bytes_;
    split(start);
    findDecimalMark();
}

void Csv::split(std::size_t start) {
    for (std::size_t at = start; at < bytes_.size();) {
        rowStarts_.push_back(cells_.size());
        for (bool more = true; more;) {
            const std::size_t end = endOfCell(bytes_, at, separator_);
            cells_.push_back({static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(end)});
            if (end == std::string::npos) {
                throw UsageError(placeOf(rowStarts_.size() - 1) +
                                 ": a quote opens here and never closes");
            }
            more = end < bytes_.size() && bytes_[end] == separator_;
            at = afterLineEnd(bytes_, end);
        }
    }
    rowStarts_.push_back(cells_.size());
}

void Csv::findDecimalMark() {
    int commas = 0; // Decimal commas seen, minus decimal points.
    for (std::size_t i = 0; i < cells_.size() && std::abs(commas) < 100; ++i) {
        std::string_view text = textAt(cells_[i]);
        text.remove_prefix(std::min(text.find_first_not_of("\" "), text.size()));
        text = text.substr(0, text.find_last_not_of("\" ") + 1);
        // A date such as 1.3.2027 is no evidence.
        const bool dated = std::ranges::count(text, '.') > 1 && text.find(',') == text.npos;
        if (!dated && text.find_first_not_of("0123456789.,") == text.npos) {
            const char mark = decimalMarkOf(text);
            commas += (mark == ',' ? 1 : 0) - (mark == '.' ? 1 : 0);
        }
    }
    if (commas != 0) {
        decimalMark_ = commas > 0 ? ',' : '.';
    } else if (separator_ == ',') {
        decimalMark_ = '.';
    }
}

std::string Csv::cell(std::size_t row, std::size_t column) const {
    if (column >= columns(row)) {
        return "";
    }
    std::string text = trimmed(std::string(textAt(cells_[rowStarts_[row] + column])));
    if (text.starts_with('"')) {
        const std::string written = std::exchange(text, "");
        for (std::size_t i = 1; i < written.size(); ++i) {
            const bool doubled = written.compare(i, 2, "\"\"") == 0;
            if (doubled || written[i] != '"') {
                text += written[i];
            }
            i += doubled ? 1 : 0;
        }
    }
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
        return trimmed(text); // Most cells, and far quicker.
    }
    text = decodeText(text);
    for (std::size_t at = 0; (at = text.find("\u00A0", at)) != text.npos;) {
        text.replace(at, 2, " ");
    }
    return trimmed(text);
}

bool Csv::isBlank(std::size_t row) const {
    for (std::size_t column = 0; column < columns(row); ++column) {
        if (!cell(row, column).empty()) {
            return false;
        }
    }
    return true;
}

bool Csv::isComment(std::size_t row) const {
    for (std::size_t column = 0; column < columns(row); ++column) {
        if (const std::string text = cell(row, column); !text.empty()) {
            return text.starts_with('#');
        }
    }
    return false;
}

std::string Csv::placeOf(std::size_t row) const {
    const std::string before = bytes_.substr(0, cells_[rowStarts_.at(row)].begin);
    return fmt::format(
        "{}:{}", name_,
        1 + std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r')));
}

std::optional<double> Csv::number(std::size_t row, std::size_t column) const {
    return numberIn(cell(row, column));
}

std::optional<double> Csv::numberIn(std::string text) const {
    for (const std::string_view minus : {"\u2212", "\u2013"}) {
        if (text.starts_with(minus)) {
            text.replace(0, minus.size(), "-");
        }
    }
    const char own = decimalMarkOf(text);
    const char mark = own == '?' ? decimalMark_ : own;
    if (text.empty() || text.size() > 40 || (own == '?' && mark == '\0')) {
        return std::nullopt;
    }
    const std::string groupMarks = (mark == ',' ? "." : ",") + std::string(" '\u202F");
    if (text.find_first_of(groupMarks) != text.npos) {
        static const std::regex grouped("[+-]?\\d{1,3}((,|\\.| |'|\u202F)\\d{3})+([.,]\\d*)?");
        if (!std::regex_match(text, grouped)) {
            return std::nullopt;
        }
        std::erase_if(text, [&](char c) { return groupMarks.find(c) != groupMarks.npos; });
    }
    std::ranges::replace(text, ',', '.');
    double value = 0;
    const char* end = text.data() + text.size();
    const auto read = std::from_chars(text.data() + (text[0] == '+' ? 1 : 0), end, value);
    const bool whole = read.ec == std::errc() && read.ptr == end;
    return whole && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

std::optional<std::size_t> Csv::column(std::initializer_list<const char*> titles,
                                       std::size_t row) const {
    for (std::size_t column = 0; row < rows() && column < columns(row); ++column) {
        const std::string found = lettersAndDigits(cell(row, column));
        if (std::ranges::any_of(titles,
                                [&](const char* t) { return lettersAndDigits(t) == found; })) {
            return column;
        }
    }
    return std::nullopt;
}

void Csv::setNumber(std::size_t row, std::size_t column, double value) {
    std::string text = fmt::format("{:.2f}", value);
    if (decimalMark_ == ',' || (decimalMark_ == '\0' && separator_ == ';')) {
        std::ranges::replace(text, '.', ',');
    }
    changes_[row][column] = text.find(separator_) == text.npos ? text : '"' + text + '"';
}

void Csv::setText(std::size_t row, std::size_t column, const std::string& text) {
    std::string cell = csvCell(text);
    if (!isUtf8_) {
        const icu::UnicodeString wide = icu::UnicodeString::fromUTF8(cell);
        const auto room = static_cast<std::uint32_t>(cell.size());
        cell.resize(wide.extract(0, wide.length(), cell.data(), room, "windows-1252"));
    }
    changes_[row][column] = cell;
}

std::string Csv::bytes() const {
    std::string bytes;
    std::size_t copied = 0;
    for (const auto& [row, cells] : changes_) {
        std::size_t last = columns(row) - 1; // A short row is made longer.
        for (const auto& [column, text] : cells) {
            const Span span = cells_[rowStarts_[row] + std::min(column, columns(row) - 1)];
            bytes.append(bytes_, copied, (column > last ? span.end : span.begin) - copied);
            for (; last < column; ++last) {
                bytes += separator_;
            }
            bytes += text;
            copied = span.end;
        }
    }
    return bytes.append(bytes_, copied);
}

} // namespace gpulab
