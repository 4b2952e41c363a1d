// Strict reading of the kit's TOML files: every error gives the file, the line and the key.
#pragma once

#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <optional>
#include <vector>

namespace gpulab {

namespace fs = std::filesystem;

/// A parsed value. It keeps toml11, which is slow to compile, inside one source file.
struct TomlNode {
    enum class Type : std::uint8_t { Text, Number, Flag, List, Table, Other };

    Type type = Type::Other;
    std::string key;
    int line = 0;
    std::string text;
    double number = 0;
    std::vector<TomlNode> children;
};

/// Every function throws UsageError.
class TomlTable {
public:
    /// Reads a file whose `format` key is at most `newestFormat`.
    static TomlTable read(const fs::path& file, int newestFormat = 1);

    /// Refuses any other key, since it is most likely a misspelling.
    void allowOnly(const std::vector<std::string_view>& keys) const;

    bool has(std::string_view key) const { return find(key) != nullptr; }
    std::string text(std::string_view key, std::optional<std::string> fallback = {}) const;
    double number(std::string_view key, double least, double most,
                  std::optional<double> fallback = {}) const;
    int wholeNumber(std::string_view key, int least, int most,
                    std::optional<int> fallback = {}) const;
    bool flag(std::string_view key, bool fallback) const;

    /// These are empty if the key is absent.
    std::vector<std::string> texts(std::string_view key) const;
    std::vector<TomlTable> tables(std::string_view key) const;
    TomlTable table(std::string_view key) const;

    [[noreturn]] void fail(std::string_view key, const std::string& problem) const;

private:
    TomlTable(fs::path file, TomlNode node) : file_(std::move(file)), node_(std::move(node)) {}
    const TomlNode* find(std::string_view key) const;
    const TomlNode* typed(std::string_view key, TomlNode::Type type, bool required,
                          const char* wanted) const;

    fs::path file_;
    TomlNode node_;
};

/// @throws UsageError giving the file and line of a syntax error.
TomlNode parseToml(const std::string& text, const std::string& fileName);

} // namespace gpulab
