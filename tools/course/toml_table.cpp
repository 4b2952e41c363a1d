#include "course/toml_table.h"

#include "course/submission.h"
#include "course/toml_depth.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <toml.hpp>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <utility>

namespace gpulab {
namespace {

/// toml11 3 and 4 have no common way to ask for a line number. All else here is common to both.
template <typename Located>
int lineOf(const Located& item) {
    if constexpr (requires { item.location().line(); }) {
        return static_cast<int>(item.location().line());
    } else if constexpr (requires { item.errors(); }) {
        int last = 1; // Of a key that is defined twice, the second is at fault.
        for (const auto& [location, note] : item.errors().at(0).locations()) {
            last = std::max(last, static_cast<int>(location.first_line_number()));
        }
        return last;
    } else {
        return static_cast<int>(item.location().first_line_number());
    }
}

/// A curly quote or a no-break space on that line, which is hard to see in an editor.
std::optional<Finding> strayCharacterOn(const std::string& text, int line) {
    const std::string row = Submission{.files = {{"it", text}}}.line("it", line);
    const std::vector<Finding> strays = strayCharacters(
        "it", std::string(std::max(line - 1, 0), '\n') + row.substr(0, row.find('#')));
    if (strays.empty()) {
        return std::nullopt;
    }
    return strays[0];
}

toml::value parseToml(const std::string& text, const std::string& fileName) {
    refuseDeepNesting(text, fileName);
    try {
        std::istringstream stream(text);
        return toml::parse(stream, fileName);
    } catch (const toml::syntax_error& error) {
        std::string message = fmt::format("{}:{}: this is not valid TOML", fileName, lineOf(error));
        if (const std::optional<Finding> stray = strayCharacterOn(text, lineOf(error))) {
            message += ", since " + stray->message + ".";
        }
        throw UsageError(message + "\n" + error.what());
    } catch (const std::exception& error) {
        throw UsageError(fileName + ": this is not valid TOML\n" + error.what());
    }
}

} // namespace

struct TomlTable::Source {
    fs::path file;
    std::string prefix;                          ///< The table's name and a dot, for messages.
    std::shared_ptr<const toml::value> document; ///< Owns `value`.
    const toml::value* value;                    ///< The table, or its parent if it is absent.
    bool absent = false;

    const toml::value* find(std::string_view key) const {
        const auto found = value->as_table().find(std::string(key));
        return absent || found == value->as_table().end() ? nullptr : &found->second;
    }

    [[noreturn]] void fail(std::string_view key, const std::string& problem) const {
        const toml::value* member = find(key);
        const int line = std::max(1, lineOf(member != nullptr ? *member : *value));
        throw UsageError(
            fmt::format("{}:{}: '{}{}' {}", file.string(), line, prefix, key, problem));
    }

    /// Returns null for a key that is absent and not required. `wanted` describes the types.
    const toml::value* typed(std::string_view key, std::initializer_list<toml::value_t> types,
                             const char* wanted, bool required = false) const {
        const toml::value* member = find(key);
        if (member == nullptr && required) {
            fail(key, fmt::format("is missing. It takes {}", wanted));
        }
        if (member != nullptr && std::ranges::count(types, member->type()) == 0) {
            fail(key, fmt::format("must be {}", wanted));
        }
        return member;
    }

    TomlTable child(std::string_view key, const toml::value* table) const {
        return TomlTable({file, std::string(key) + ".", document, table != nullptr ? table : value,
                          table == nullptr});
    }
};

TomlTable::TomlTable(Source source) : source_(std::make_shared<Source>(std::move(source))) {}

TomlTable TomlTable::parse(const std::string& text, const fs::path& file) {
    const auto document = std::make_shared<const toml::value>(parseToml(text, file));
    return TomlTable({file, "", document, document.get()});
}

TomlTable TomlTable::read(const fs::path& file, int newestFormat) {
    std::string text;
    try {
        text = decodeText(readFile(file));
    } catch (const std::runtime_error& error) {
        throw UsageError(error.what());
    }
    TomlTable table = parse(text, file);
    if (!table.has("format")) {
        table.fail("format",
                   fmt::format("is missing. Begin the file with `format = {}`", newestFormat));
    }
    if (table.wholeNumber("format", 1, 1 << 20) > newestFormat) {
        table.fail("format", "is newer than this gpulab knows. Upgrade gpulab");
    }
    return table;
}

void TomlTable::allowOnly(const std::vector<std::string_view>& keys) const {
    std::vector<std::pair<int, std::string>> unknown; // With their lines, to report the first.
    for (const auto& [key, value] : source_->value->as_table()) {
        if (!source_->absent && std::ranges::count(keys, key) == 0) {
            unknown.emplace_back(lineOf(value), key);
        }
    }
    if (!unknown.empty()) {
        const std::string key = std::ranges::min(unknown).second;
        fail(key, "is not known here" + suggestion(key, keys));
    }
}

bool TomlTable::has(std::string_view key) const {
    return source_->find(key) != nullptr;
}

std::string TomlTable::text(std::string_view key, std::optional<std::string> fallback) const {
    const auto* value = source_->typed(key, {toml::value_t::string}, "text in quotes", !fallback);
    return value != nullptr ? toml::get<std::string>(*value) : *std::move(fallback);
}

double TomlTable::number(std::string_view key, double least, double most,
                         std::optional<double> fallback) const {
    const auto* value = source_->typed(key, {toml::value_t::integer, toml::value_t::floating},
                                       "a number, without quotes", !fallback);
    if (value == nullptr) {
        return *fallback;
    }
    const double found =
        value->is_integer() ? static_cast<double>(value->as_integer()) : value->as_floating();
    if (std::isnan(found) || found < least || found > most) {
        fail(key, fmt::format("is {}, but must be from {} to {}", found, least, most));
    }
    return found;
}

int TomlTable::wholeNumber(std::string_view key, int least, int most,
                           std::optional<int> fallback) const {
    const double value = number(key, least, most, fallback);
    if (value != std::floor(value)) {
        fail(key, "must be a whole number");
    }
    return static_cast<int>(value);
}

bool TomlTable::flag(std::string_view key, bool fallback) const {
    const auto* value = source_->typed(key, {toml::value_t::boolean}, "true or false");
    return value != nullptr ? value->as_boolean() : fallback;
}

std::vector<std::string> TomlTable::texts(std::string_view key) const {
    std::vector<std::string> values;
    if (const auto* list =
            source_->typed(key, {toml::value_t::array}, R"(a list, such as ["a", "b"])")) {
        for (const toml::value& element : list->as_array()) {
            if (!element.is_string()) {
                fail(key, "must hold only text in quotes");
            }
            values.push_back(toml::get<std::string>(element));
        }
    }
    return values;
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
    std::vector<TomlTable> values;
    if (const auto* list =
            source_->typed(key, {toml::value_t::array}, "a list of tables, as [[...]] makes")) {
        for (const toml::value& element : list->as_array()) {
            if (!element.is_table()) {
                fail(key, "must hold only tables");
            }
            values.push_back(source_->child(key, &element));
        }
    }
    return values;
}

std::vector<std::variant<std::string, TomlTable>>
TomlTable::textsOrTables(std::string_view key) const {
    std::vector<std::variant<std::string, TomlTable>> values;
    if (const auto* list =
            source_->typed(key, {toml::value_t::array}, R"(a list, such as ["a", "b"])")) {
        for (const toml::value& element : list->as_array()) {
            if (element.is_string()) {
                values.emplace_back(toml::get<std::string>(element));
            } else if (element.is_table()) {
                values.emplace_back(source_->child(key, &element));
            } else {
                fail(key, "must hold only text in quotes, and tables in braces");
            }
        }
    }
    return values;
}

TomlTable TomlTable::table(std::string_view key) const {
    return source_->child(key,
                          source_->typed(key, {toml::value_t::table}, "a table, as [...] makes"));
}

void TomlTable::fail(std::string_view key, const std::string& problem) const {
    source_->fail(key, problem);
}

} // namespace gpulab
