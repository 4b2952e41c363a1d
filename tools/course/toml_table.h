// Strict reading of the kit's TOML files: every error gives the file, the line and the key.
#pragma once

#include <gpulab/base/files.h>

#include <memory>
#include <optional>
#include <variant>
#include <vector>

namespace gpulab {

/// Every function throws UsageError.
class TomlTable {
public:
    /// Reads a file whose `format` key is at most `newestFormat`.
    static TomlTable read(const fs::path& file, int newestFormat = 1);

    /// Checks only the syntax. `file` is for messages.
    static TomlTable parse(const std::string& text, const fs::path& file);

    /// Refuses any other key, since it is most likely a misspelling.
    void allowOnly(const std::vector<std::string_view>& keys) const;

    bool has(std::string_view key) const;
    std::string text(std::string_view key, std::optional<std::string> fallback = {}) const;
    double number(std::string_view key, double least, double most,
                  std::optional<double> fallback = {}) const;
    int wholeNumber(std::string_view key, int least, int most,
                    std::optional<int> fallback = {}) const;
    bool flag(std::string_view key, bool fallback) const;

    /// These are empty if the key is absent.
    std::vector<std::string> texts(std::string_view key) const;
    std::vector<TomlTable> tables(std::string_view key) const;
    std::vector<std::variant<std::string, TomlTable>> textsOrTables(std::string_view key) const;
    TomlTable table(std::string_view key) const;

    [[noreturn]] void fail(std::string_view key, const std::string& problem) const;

private:
    struct Source; ///< Keeps toml11, which is slow to compile, inside one source file.

    explicit TomlTable(Source source);

    std::shared_ptr<const Source> source_;
};

} // namespace gpulab
