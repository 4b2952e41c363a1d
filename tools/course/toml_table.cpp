#include "course/toml_table.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace gpulab {
namespace {

using Type = TomlNode::Type;

} // namespace

TomlTable TomlTable::read(const fs::path& file, int newestFormat) {
    std::string text;
    try {
        text = decodeText(readFile(file));
    } catch (const std::runtime_error& error) {
        throw UsageError(error.what());
    }
    TomlTable table(file, parseToml(text, file));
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
    for (const TomlNode& child : node_.children) {
        if (std::ranges::find(keys, child.key) == keys.end()) {
            fail(child.key, "is not known here" + suggestion(child.key, keys));
        }
    }
}

std::string TomlTable::text(std::string_view key, std::optional<std::string> fallback) const {
    const TomlNode* node = typed(key, Type::Text, !fallback, "text in quotes");
    return node != nullptr ? node->text : std::move(fallback).value_or("");
}

double TomlTable::number(std::string_view key, double least, double most,
                         std::optional<double> fallback) const {
    const TomlNode* node = typed(key, Type::Number, !fallback, "a number, without quotes");
    if (node != nullptr && !(node->number >= least && node->number <= most)) {
        fail(key, fmt::format("is {}, but must be from {} to {}", node->number, least, most));
    }
    return node != nullptr ? node->number : fallback.value_or(0);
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
    const TomlNode* node = typed(key, Type::Flag, false, "true or false");
    return node != nullptr ? node->number != 0 : fallback;
}

std::vector<std::string> TomlTable::texts(std::string_view key) const {
    std::vector<std::string> values;
    if (const TomlNode* list = typed(key, Type::List, false, R"(a list, such as ["a", "b"])")) {
        for (const TomlNode& element : list->children) {
            if (element.type != Type::Text) {
                fail(key, "must hold only text in quotes");
            }
            values.push_back(element.text);
        }
    }
    return values;
}

std::vector<TomlTable> TomlTable::tables(std::string_view key) const {
    std::vector<TomlTable> values;
    if (const TomlNode* list =
            typed(key, Type::List, false, "a list of tables, as [[...]] makes")) {
        for (const TomlNode& element : list->children) {
            if (element.type != Type::Table) {
                fail(key, "must hold only tables");
            }
            values.push_back({file_, element});
        }
    }
    return values;
}

TomlTable TomlTable::table(std::string_view key) const {
    const TomlNode* node = typed(key, Type::Table, false, "a table, as [...] makes");
    return {file_, node != nullptr ? *node : TomlNode{.key = std::string(key), .line = node_.line}};
}

void TomlTable::fail(std::string_view key, const std::string& problem) const {
    const TomlNode* node = find(key);
    throw UsageError(fmt::format("{}:{}: '{}{}{}' {}", file_.string(),
                                 std::max(1, node != nullptr ? node->line : node_.line), node_.key,
                                 node_.key.empty() ? "" : ".", key, problem));
}

const TomlNode* TomlTable::find(std::string_view key) const {
    const auto found = std::ranges::find(node_.children, key, &TomlNode::key);
    return found != node_.children.end() ? &*found : nullptr;
}

const TomlNode* TomlTable::typed(std::string_view key, Type type, bool required,
                                 const char* wanted) const {
    const TomlNode* node = find(key);
    if (node == nullptr && required) {
        fail(key, fmt::format("is missing. It takes {}", wanted));
    }
    if (node != nullptr && node->type != type) {
        fail(key, fmt::format("must be {}", wanted));
    }
    return node;
}

} // namespace gpulab
