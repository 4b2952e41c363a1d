#include "authoring/student_kit.h"

#include "authoring/markdown_links.h"
#include "course/handout_record.h"

#include <algorithm>
#include <sstream>

namespace gpulab {

namespace {

using Names = std::set<std::string>;

/// Sources are named here without their endings. The build takes whichever it finds.
bool isForInstructors(const std::string& path) {
    static const std::map<std::string, Names> studentsOnlyNeed{
        {"tools/classroom/",
         {"CMakeLists", "archive_writer", "file_tree", "names", "output_file", "utf8_locale"}},
        {"tools/authoring/",
         {"CMakeLists", "handout", "kept_folder", "links", "markdown", "markdown_extras",
          "markdown_links", "prerequisites", "publish", "student_kit", "templates/gpulab",
          "templates/handout", "templates/mistakes", "templates/vscode"}},
    };
    static const Names others{"tools/cli/borrow", "tools/cli/bundle",          "tools/cli/docs",
                              "tools/cli/grade",  "tools/cli/grading_options", "tools/cli/new",
                              "tools/cli/verify", "tools/cmake/sanitize",      "tools/try-piglit"};
    const fs::path name = fs::path(path).replace_extension();
    for (const auto& [folder, needed] : studentsOnlyNeed) {
        if (path.starts_with(folder)) {
            const fs::path below = name.lexically_relative(folder);
            return !needed.contains(below) && !needed.contains(below.parent_path());
        }
    }
    return others.contains(name);
}

bool isStudentsPage(const std::string& path, bool source) {
    const std::string name = fs::path(path).stem();
    if (!source) {
        return Names{"glossary", "mistakes", "student-guide"}.contains(name);
    }
    return !Names{"adjusting-marks", "returning-feedback",
                  "architecture",    "conformance",
                  "driver",          "exercises",
                  "grading",         "instructor-guide",
                  "performance",     "security"}
                .contains(name);
}

/// The manual's first page, without its table's rows for pages that are not in `manual`.
std::string contentsOf(const FileTree& manual, const std::string& markdown) {
    std::string text;
    std::istringstream lines(markdown);
    for (std::string line; std::getline(lines, line);) {
        const std::size_t link = line.starts_with("| [") ? line.find("](") : line.npos;
        if (link == line.npos ||
            manual.contains("docs/" + line.substr(link + 2, line.find(')', link) - link - 2))) {
            text += line + "\n";
        }
    }
    return text;
}

FileTree studentsManual(const Kit& kit, bool source, const FileTree& sheets) {
    FileTree manual;
    addFiles(manual, kit.source() / "docs", "docs");
    std::erase_if(manual, [&](const auto& page) {
        return !isStudentsPage(page.first, source) &&
               std::ranges::none_of(sheets, [&](const auto& sheet) {
                   return sheet.first.ends_with(".md") &&
                          sheet.second.find("../" + page.first) != std::string::npos;
               });
    });
    for (auto& [path, text] : manual) {
        if (path == "docs/README.md") {
            text = contentsOf(manual, text);
        }
        if (path.ends_with(".md")) {
            text = relinked(path, text, [&](const std::string& target) {
                return manual.contains(target) ? std::optional(target) : std::nullopt;
            });
        }
    }
    return manual;
}

} // namespace

FileTree studentKit(const Kit& kit, bool source, const FileTree& sheets) {
    FileTree tree = studentsManual(kit, source, sheets);
    addFiles(tree, kit.source() / ".gitignore", ".gitignore");
    if (source) {
        tree.merge(kitSource(kit));
        std::erase_if(tree, [](const auto& file) { return isForInstructors(file.first); });
        for (const char* part : {".devcontainer", ".gitattributes"}) {
            addFiles(tree, kit.source() / part, part);
        }
    }
    return tree;
}

FileTree kitInHandout(const fs::path& folder) {
    FileTree tree;
    for (const auto& [path, hash] : handedOutHashes(readFile(folder / handoutRecord), "files")) {
        const fs::path file = fs::path(path).lexically_normal();
        if (!file.empty() && file.is_relative() && fs::is_regular_file(folder / file) &&
            !Names{"..", ".git", ".vscode", "README.md", "exercises"}.contains(*file.begin())) {
            addFiles(tree, folder / file, file);
        }
    }
    return tree;
}

} // namespace gpulab
