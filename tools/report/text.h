// Verdicts for a terminal.
#pragma once

#include "result/result.h"

namespace gpulab {

enum class Tone : std::uint8_t { Plain, Good, Bad, Caution, Faint, Strong };

struct Style {
    bool color = false;
    bool redraws = false; ///< Whether the screen may be cleared.

    std::string paint(Tone tone, const std::string& text) const;
};

/// Makes text from a student or a file safe to show: valid UTF-8, with no control characters but
/// the newline.
std::string printable(std::string_view text);

/// The same, on one line.
std::string oneLine(std::string_view text);

/// Without the white space at its ends.
std::string trimmed(const std::string& text);

/// Any text as one word of a POSIX shell.
std::string shellWord(const std::string& word);

/// Breaks a paragraph into indented lines of at most 100 columns.
std::string wrapped(std::string_view text, std::size_t indent);

/// Indents every line, and breaks none.
std::string indented(std::string_view text, std::size_t indent);

/// A check's stage, and what it found in a few words.
std::string titleOf(const Check& check);
std::string headline(const Result& result, const Check& check);

/// Such as "reuse 16.0 (at least 6), bank excess 1.00 (at most 1.5)", if `technique` has passed.
std::string figuresText(const Check& check);

/// Such as "8 / 10, and 2 pending".
std::string scoreText(const Result& result);

/// A coloured "ok", "FAIL" or "--", four columns wide.
std::string statusText(CheckStatus status, const Style& style);

std::string findingText(const Finding& finding, std::size_t indent, const Style& style = {});
std::string warningText(Finding warning, std::size_t indent, const Style& style);

/// One check with its findings, for a page that has a heading of its own.
std::string checkText(const Result& result, const Check& check);

/// Those that are explained. Either way, the line of each failed stage names all of its own.
enum class Findings : std::uint8_t { All, First };

/// `replay` is the command that gives this result again.
std::string resultText(const Result& result, const std::string& replay, const Style& style,
                       Findings shown = Findings::All);

} // namespace gpulab
