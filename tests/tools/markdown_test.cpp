// Formulas, alerts and links in lab sheets.
#include "authoring/markdown.h"
#include "authoring/markdown_extras.h"
#include "authoring/markdown_links.h"
#include "support/program.h"

#include <random>
#include <regex>

using namespace gpulab;
using namespace gpulab::test;

namespace {

std::string sheetHtml(const std::string& markdown) {
    return sectionsOf(markdown).at(0).html;
}

Words formulasIn(const std::string& markdown) {
    const std::string html = sheetHtml(markdown);
    const std::regex formula("<span class=\"math( display)?\">([^<]*)</span>");
    Words found;
    for (std::sregex_iterator it(html.begin(), html.end(), formula), end; it != end; ++it) {
        found.push_back(((*it)[1].matched ? "display " : "") + textOfHtml(it->str(2)));
    }
    return found;
}

std::string randomMarkdown(std::mt19937& random, const Words& pieces, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
        text += pieces[random() % pieces.size()];
    }
    return text;
}

} // namespace

TEST_CASE("sheets: what is a formula, and what is not", "[needs-cmark]") {
    const auto [markdown, formulas] = GENERATE(table<std::string, Words>({
        {"$a_i * b_j * c_k$, ($x<y$) and **$\\{z\\}$**", {"a_i * b_j * c_k", "x<y", "\\{z\\}"}},
        {"$$\na \\\\\n- b\n=\n$$", {"display \na \\\\\n- b\n=\n"}},
        {"> $$a\n> + b$$\r\n", {"display a\n+ b"}},
        {"```math\nx < 1\n```", {"display x < 1\n"}},
        {"$`\\sqrt{\\$4}`$ costs \\$2, or $n$", {"\\sqrt{\\$4}", "n"}},
        {"| a | b |\n|-|-|\n| $\\|x\\|$ | $5 |\n|$|$|", {"|x|"}},
        {"`$x` and $y$, `$` and `$`", {"y"}},
        {"$5 and $6, $20,000 or $30,000\n5$ and 6$, $ x $, $HOME/$USER, \\$x\\$, $$", {}},
        {"$$a\n\nb$$ $c\nd$", {}},
        {"`$x$`\n\n    $y$\n\n- ~~~\n  $$z$$\n  ~~~", {}},
    }));
    INFO(markdown);
    CHECK(formulasIn(markdown) == formulas);
}

TEST_CASE("sheets: alerts, superscripts and subscripts, and no other HTML", "[needs-cmark]") {
    CHECK(sheetHtml("x<sup>*2*</sup> a<SUB>i</sub> `<sub>` \\<sup> [a](b/$c$/d)") ==
          "<p>x<sup><em>2</em></sup> a<sub>i</sub> <code>&lt;sub&gt;</code> &lt;sup&gt; "
          "<a href=\"b/$c$/d\">a</a></p>\n");
    CHECK_FALSE(contains(sheetHtml("a<sup onclick=\"run()\">2</sup> <b>b</b>"), "run"));
    CHECK(sheetHtml("> [!WARNING]\n> Hot") ==
          "<blockquote class=\"alert\" data-kind=\"Warning\">\n"
          "<p class=\"alert-title\">Warning</p>\n<p>Hot</p>\n</blockquote>\n");
    CHECK_CONTAINS(sheetHtml("> [!tip]\n>\n> - One"), "Tip</p>\n<ul>");
    CHECK_FALSE(contains(sheetHtml("> [!NOTE] Same line\n\n> [!OTHER]\n> a\n\n[!NOTE]"), "alert"));

    const PageSection heading = sectionsOf("## The $n^2$ cost").at(1);
    CHECK(heading.title == "The n^2 cost");
    CHECK(heading.titleHtml == "The <span class=\"math\">n^2</span> cost");
}

TEST_CASE("sheets: in random text, code stays as it is and no markup gets in", "[needs-cmark]") {
    std::mt19937 random(19);
    const Words pieces{"$",  "$",  "$$",     "$`",   "`$", "`",    "x",        "x",   " ",
                       "\n", "\\", "<sup>",  "*",    "|",  "> ",   "<script>", "\"",  "&",
                       "](", "[",  "</sub>", "\n\n", ")",  "    ", "<i x=",    "$y$", "[!NOTE]"};
    const std::regex tag(
        "<(/?(p|em|strong|code|pre|blockquote|ul|li|sup|sub|span|a|br|hr)[ >]|!-- raw)");
    std::size_t withFormulas = 0;
    for (int round = 0; round < 25; ++round) {
        const std::string text = randomMarkdown(random, pieces, 120);
        INFO(text);
        const std::string html = sheetHtml(text);
        INFO(html);
        withFormulas += hasFormula(html) ? 1 : 0;
        CHECK(std::regex_replace(html, tag, "").find('<') == std::string::npos);
        CHECK_FALSE(contains(html, "%x")); // How a stand-in begins.
        CHECK(textOfHtml(sheetHtml("~~~\n" + text + "\n~~~")) == text + "\n\n");
    }
    CHECK(withFormulas > 15);
}

TEST_CASE("sheets: links follow what has moved, and become text where it is gone") {
    const auto mended = [](const std::string& markdown) {
        return relinked("a/b/page.md", markdown, [](const std::string& path) {
            return path.starts_with("gone")  ? std::nullopt
                   : path.starts_with("a/b") ? std::optional("new place/b" + path.substr(3))
                                             : std::optional(path);
        });
    };
    CHECK(mended(
              "[one](../c/x.md#top \"Title\") [two](own.png) [three](#here) [four](https://a.b)") ==
          "[one](../../a/c/x.md#top \"Title\") [two](own.png) [three](#here) [four](https://a.b)");
    CHECK(mended("See [the `a[i]`\nlab](../../gone/README.md), [![it](../../gone.png)](own.md).") ==
          "See the `a[i]`\nlab, [it](own.md).");
    const std::string code = "`[a](../../gone)` \\[b](../../gone)\n```\n\n[=](../../gone)\n```\n";
    CHECK(mended(code + "[c](../../gone)") == code + "c");

    std::mt19937 random(5);
    const Words pieces{"[",   "]",   "](", ")",  "(", "!", "`",
                       "```", "~~~", "\n", "\\", " ", "a", "../"};
    for (int round = 0; round < 2000; ++round) {
        const std::string text = randomMarkdown(random, pieces, 20);
        INFO(text);
        REQUIRE(relinked("a/b.md", text, [](const std::string& path) { return path; }) == text);
        const std::string unlinked = relinked(
            "a/b.md", text, [](const std::string&) { return std::optional<std::string>(); });
        // Nothing is added, so what is left occurs in the text in the same order.
        std::size_t at = 0;
        for (const char c : unlinked) {
            REQUIRE((at = text.find(c, at)) != text.npos);
            ++at;
        }
    }
}
