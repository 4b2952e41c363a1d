#include "authoring/katex.h"

#include "authoring/markdown_extras.h"

#include <fmt/format.h>

namespace gpulab {

fs::path katexFolder() {
    return environmentValue("GPULAB_KATEX", "/usr/share/javascript/katex");
}

void addKatex(const Kit& kit, const std::vector<SitePage>& pages, Site& site) {
    const fs::path katex = katexFolder();
    const fs::path own = kit.data("templates") / "katex";
    bool isUsed = false;
    for (const SitePage& page : pages) {
        std::string& html = site.files.at(page.id + ".html");
        if (!hasFormula(html)) {
            continue;
        }
        if (!fs::exists(katex / "katex.min.js")) {
            site.problems.push_back(
                fmt::format("{}.html shows its formulas as TeX. Install the package libjs-katex, "
                            "or set GPULAB_KATEX to KaTeX's folder",
                            page.id));
            continue;
        }
        html.insert(html.find("</head>"), readFile(own / "head.html"));
        isUsed = true;
    }
    if (!isUsed) {
        return;
    }
    addFiles(site.files, own / "typeset.js", "katex/typeset.js");
    for (const char* name : {"katex.min.js", "katex.min.css", "fonts"}) {
        addFiles(site.files, katex / name, fs::path("katex") / name);
    }
    addFiles(site.files, "/usr/share/doc/libjs-katex/copyright", "katex/copyright");
    // Each font comes in three formats, and today's browsers all take the first.
    std::erase_if(site.files, [](const auto& file) {
        return file.first.starts_with("katex/fonts/") && !file.first.ends_with(".woff2");
    });
}

} // namespace gpulab
