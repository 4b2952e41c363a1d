// TeX is full of Markdown's punctuation, so a word stands in for each formula while cmark-gfm runs.
// Only cmark-gfm knows what is code. Stand-ins that come out in code, or in a link's address, are
// taken back, and it runs again.
#include "authoring/markdown_extras.h"

#include <gpulab/base/files.h>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <strings.h>
#include <vector>

namespace gpulab {

namespace {

constexpr std::string_view formulaStart = "<span class=\"math";

/// A stretch of the Markdown, and the HTML to show for it.
struct Extra {
    std::size_t begin = 0, end = 0;
    std::string html;
};

bool isBlank(char c) {
    return c == ' ' || c == '\t' || c == '\n';
}

bool isAlphanumeric(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

/// The first character of the line that `at` is in, after its indent and its marks of quotation.
std::size_t contentOfLine(const std::string& text, std::size_t at) {
    const std::size_t start = at == 0 ? 0 : text.rfind('\n', at - 1) + 1;
    return std::min(text.find_first_not_of(" \t>", start), text.size());
}

class FormulaReader {
public:
    /// `text[at]` is a dollar sign.
    FormulaReader(const std::string& text, std::size_t at)
        : text_(text), at_(at), inTable_(text[contentOfLine(text, at)] == '|') {}

    std::optional<Extra> read() const {
        if (text_[at_ + 1] == '$') {
            return upTo("$$", true);
        }
        if (text_[at_ + 1] == '`') {
            return upTo("`$", false);
        }
        // So that "$5 and $6" and "$HOME/$USER" are no formulas.
        if (isBlank(text_[at_ + 1]) || (at_ > 0 && isAlphanumeric(text_[at_ - 1]))) {
            return std::nullopt;
        }
        std::optional<Extra> found = upTo("$", false);
        if (found && (isBlank(text_[found->end - 2]) || isAlphanumeric(text_[found->end]))) {
            return std::nullopt;
        }
        return found;
    }

private:
    /// A formula ends within its paragraph or its table's cell, and before any code begins.
    std::optional<Extra> upTo(std::string_view closing, bool displayed) const {
        std::string tex;
        for (std::size_t i = at_ + closing.size(); i < text_.size(); ++i) {
            if (text_.compare(i, closing.size(), closing) == 0) {
                return element(tex, displayed, i + closing.size());
            }
            const char c = text_[i];
            if (c == '`' || (c == '|' && inTable_) || (c == '\n' && !displayed)) {
                break;
            }
            if (c == '\n') {
                const std::size_t next = contentOfLine(text_, i + 1);
                if (text_[next] == '\n' || text_.compare(next, 3, "~~~") == 0) {
                    break;
                }
                i = next - 1;
            } else if (c == '\\' && text_[i + 1] != '\n' && text_[i + 1] != '`') {
                const char escaped = text_[++i];
                tex += escaped == '|' && inTable_ ? std::string{'|'} : std::string{c, escaped};
                continue;
            }
            tex += c;
        }
        return std::nullopt;
    }

    std::optional<Extra> element(std::string tex, bool displayed, std::size_t end) const {
        if (std::ranges::all_of(tex, isBlank)) {
            return std::nullopt;
        }
        boost::replace_all(tex, "&", "&amp;");
        boost::replace_all(tex, "<", "&lt;");
        boost::replace_all(tex, ">", "&gt;");
        boost::replace_all(tex, "\"", "&quot;");
        return Extra{
            at_, end,
            fmt::format("{}{}\">{}</span>", formulaStart, displayed ? " display" : "", tex)};
    }

    const std::string& text_;
    std::size_t at_;
    bool inTable_;
};

std::optional<Extra> tagAt(const std::string& text, std::size_t at) {
    for (const std::string tag : {"<sup>", "</sup>", "<sub>", "</sub>"}) {
        if (strncasecmp(&text[at], tag.c_str(), tag.size()) == 0) {
            return Extra{at, at + tag.size(), tag};
        }
    }
    return std::nullopt;
}

/// All that looks like a formula or one of the tags, in code or not.
std::vector<Extra> extrasIn(const std::string& text) {
    std::vector<Extra> extras;
    for (std::size_t at = 0; at < text.size();) {
        std::optional<Extra> found;
        if (text[at] == '$') {
            found = FormulaReader(text, at).read();
        } else if (text[at] == '<') {
            found = tagAt(text, at);
        }
        if (found) {
            at = extras.emplace_back(*found).end;
        } else {
            at += text[at] == '\\' || text.compare(at, 2, "$$") == 0 ? 2 : 1;
        }
    }
    return extras;
}

/// The text of `html` that is neither in a tag nor in code, and then all the rest.
std::pair<std::string, std::string> proseAndRest(const std::string& html) {
    std::string prose;
    std::string rest;
    for (std::size_t at = 0; at < html.size();) {
        const std::size_t tag = std::min(html.find('<', at), html.size());
        const bool code = html.compare(tag, 5, "<code") == 0;
        const std::size_t end = std::min(html.find(code ? "</code>" : ">", tag), html.size());
        prose += html.substr(at, tag - at);
        rest += html.substr(tag, end - tag);
        at = end;
    }
    return {prose, rest};
}

std::string withFormulasAndTags(const std::string& markdown, const MarkdownRenderer& render) {
    const std::string word = "x" + contentHash(markdown);
    const auto wordOf = [&](const Extra& extra) {
        return fmt::format("{}n{}x", word, extra.begin);
    };
    // It begins and ends with punctuation, as what it stands for does. Emphasis depends on that.
    const auto standInOf = [&](const Extra& extra) { return "%" + wordOf(extra) + "%"; };

    std::vector<Extra> extras = extrasIn(markdown);
    while (true) {
        std::string text;
        std::size_t at = 0;
        for (const Extra& extra : extras) {
            text += markdown.substr(at, extra.begin - at) + standInOf(extra);
            at = extra.end;
        }
        std::string html = render(text + markdown.substr(at));
        const auto parts = proseAndRest(html);
        const auto misplaced = [&](const Extra& extra) {
            return parts.first.find(standInOf(extra)) == std::string::npos ||
                   parts.second.find(wordOf(extra)) != std::string::npos;
        };
        if (std::erase_if(extras, misplaced) == 0) {
            for (const Extra& extra : extras) {
                boost::replace_all(html, standInOf(extra), extra.html);
            }
            return html;
        }
    }
}

void markFencedFormulas(std::string& html) {
    constexpr std::string_view opening = "<pre><code class=\"language-math\">";
    constexpr std::string_view closing = "</code></pre>";
    for (std::size_t at = 0; (at = html.find(opening, at)) != html.npos;) {
        html.replace(html.find(closing, at), closing.size(), "</span></p>");
        html.replace(at, opening.size(), fmt::format("<p>{} display\">", formulaStart));
    }
}

/// The marker is alone on the first line of its quotation.
void markAlerts(std::string& html) {
    for (const std::string kind : {"Note", "Tip", "Important", "Warning", "Caution"}) {
        for (const std::string ending : {"\n", "<br />\n", "</p>\n"}) {
            const std::string marked = fmt::format("<blockquote>\n<p>[!{}]{}", kind, ending);
            for (std::size_t at = 0; (at = html.find("<blockquote>", at)) != html.npos; ++at) {
                if (strncasecmp(&html[at], marked.c_str(), marked.size()) == 0) {
                    html.replace(at, marked.size(),
                                 fmt::format("<blockquote class=\"alert\" data-kind=\"{0}\">\n"
                                             "<p class=\"alert-title\">{0}</p>\n{1}",
                                             kind, ending == "</p>\n" ? "" : "<p>"));
                }
            }
        }
    }
}

} // namespace

std::string htmlWithExtras(const std::string& markdown, const MarkdownRenderer& render) {
    std::string html = withFormulasAndTags(markdown, render);
    markFencedFormulas(html);
    markAlerts(html);
    return html;
}

bool hasFormula(const std::string& html) {
    return html.find(formulaStart) != html.npos;
}

} // namespace gpulab
