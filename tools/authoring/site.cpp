#include "authoring/site.h"

#include "authoring/demo.h"
#include "authoring/handout.h"
#include "authoring/katex.h"
#include "authoring/kept_folder.h"
#include "authoring/lab_plots.h"
#include "authoring/links.h"
#include "authoring/reference.h"
#include "authoring/search_index.h"
#include "classroom/output_file.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

/// Lays out the pages. Paths are those of the course, where `docs/` is the kit's manual.
class SitePlan {
public:
    explicit SitePlan(FileTree files) : files_(std::move(files)) {}

    /// A page of the Markdown at `path`, whose first heading is the title unless one is given.
    SitePage& add(const std::string& path, const std::string& id, const std::string& parent,
                  const std::string& title = "") {
        SitePage& page = pages_.emplace_back(SitePage{id, title, parent, sectionsOf(files_[path])});
        if (page.sections.size() > 1 && page.sections[1].level == 1) {
            page.title = title.empty() ? page.sections[1].title : title;
            page.sections[1].level = 0;
            titleAnchors_[id] = page.sections[1].anchor;
        }
        if (page.title.empty()) {
            page.title = id;
        }
        paths_.push_back(path);
        return page;
    }

    void addLab(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                const SiteOptions& options) {
        const std::string path = exercise.unit + "/" + exercise.id + "/";
        const std::string sheet = "exercises/" + path + "README.md";
        const std::string id = "lab-" + pageIdOf(exercise.id);
        const bool solved = options.solutions && fs::is_directory(exercise.solutionFolder);

        std::string more;
        for (const LabPlot& plot : plotsOf(kit, run, exercise, options.timed)) {
            const std::string name = "plot-" + plot.name + ".svg";
            files_["exercises/" + path + name] = plot.svg;
            more += fmt::format("{}[![{}]({})]({})\n\n{}\n\n", more.empty() ? "## Plots\n\n" : "",
                                plot.name, name, name, plot.caption);
        }
        more += fmt::format("## The starter\n\nIt is in `exercises/{}`.\n", path);
        more += solved
                    ? fmt::format("Here is [the solution](../../../solutions/{}README.md).\n", path)
                    : "";
        files_[sheet] += "\n\n" + more;
        add(sheet, id, "labs", exercise.title).listings = listings("exercises/" + path, exercise);
        if (std::optional<std::string> page = demoPageOf(kit, run, exercise)) {
            embedDemo("exercises/" + path + demoFolder, std::move(*page));
        }
        if (solved) {
            add("solutions/" + path + "README.md", "solution-" + pageIdOf(exercise.id), id)
                .listings = listings("solutions/" + path, exercise);
        }
    }

    /// The pages that the manual's own first page links to, in that order, and then any others.
    void addManual() {
        std::vector<std::string> order;
        for (const PageSection& section : add("docs/README.md", "manual", "").sections) {
            changeLinks("docs/README.md", section.html, [&](const LocalLink& link) {
                order.push_back(link.file);
                return link;
            });
        }
        for (const auto& [path, bytes] : files_) {
            order.push_back(path);
        }
        for (const std::string& path : order) {
            if (path.starts_with("docs/") && path.ends_with(".md") && files_.contains(path) &&
                std::ranges::count(paths_, path) == 0) {
                add(path, "manual-" + pageIdOf(fs::path(path).stem()), "manual");
            }
        }
    }

    Site build(const Kit& kit, const FileTree& headers) {
        FileTree linked;
        for (std::size_t i = 0; i < pages_.size(); ++i) {
            for (PageSection& section : pages_[i].sections) {
                for (std::string* html : {&section.html, &section.titleHtml}) {
                    *html = changeLinks(paths_[i], *html, [&](const LocalLink& link) {
                        return resolved(link, linked);
                    });
                }
            }
        }
        Site site = runDoxygen(kit, pages_, headers);
        addKatex(kit, pages_, site);
        dropSearchFilters(site.files);
        addHeadingsToSearch(pages_, site.files);
        site.files.merge(linked);
        std::ranges::copy(brokenLinks(site.files), std::back_inserter(site.problems));
        return site;
    }

private:
    /// In the last page: after the section that links to the folder, or else at the end.
    void embedDemo(const std::string& folder, std::string html) {
        demos_[folder + "/"] = demos_[folder] = folder + "/demo.html";
        files_[demos_[folder]] = std::move(html);
        std::vector<PageSection>& sections = pages_.back().sections;
        const auto linking = std::ranges::find_if(sections, [](const PageSection& section) {
            return section.html.find(fmt::format(" href=\"{}", demoFolder)) != std::string::npos;
        });
        (linking != sections.end() ? *linking : sections.back()).html +=
            fmt::format("<iframe class=\"demo\" name=\"embedded\" title=\"Step by step\" "
                        "src=\"{0}/demo.html\"></iframe>\n"
                        "<p><a href=\"{0}/demo.html\">Open it on a page of its own.</a></p>\n",
                        demoFolder);
    }

    FileTree listings(const std::string& folder, const Exercise& exercise) const {
        FileTree found;
        for (const std::string& name : exercise.offeredFiles()) {
            if (files_.contains(folder + name)) {
                found[name] = files_.at(folder + name);
            }
        }
        return found;
    }

    /// A link to Markdown, or to its folder, leads to its page. Any other file joins `linked`.
    LocalLink resolved(const LocalLink& link, FileTree& linked) {
        for (const std::string& path : {link.file, (fs::path(link.file) / "README.md").string()}) {
            if (const auto found = std::ranges::find(paths_, path); found != paths_.end()) {
                const std::string& id = pages_[found - paths_.begin()].id;
                const bool top = link.anchor.empty() || link.anchor == titleAnchors_[id];
                return {id + ".html", top ? "" : sectionIdOf(id, link.anchor)};
            }
        }
        if (const auto demo = demos_.find(link.file); demo != demos_.end()) {
            return resolved({demo->second, link.anchor}, linked);
        }
        if (!files_.contains(link.file)) {
            return link;
        }
        linked["files/" + link.file] = files_.at(link.file);
        return {"files/" + link.file, link.anchor};
    }

    FileTree files_;
    std::vector<SitePage> pages_;
    std::vector<std::string> paths_; ///< Of each page's Markdown.
    std::map<std::string, std::string> titleAnchors_;
    std::map<std::string, std::string> demos_; ///< The page of each one's folder.
};

Site siteOf(const Kit& kit, const RunOptions& run, const Course& course,
            const std::vector<Exercise>& exercises, const SiteOptions& options) {
    if (const auto problem = siteToolsProblem()) {
        throw MachineError("to make the site, " + *problem);
    }
    FileTree files = studentsFiles(course, exercises);
    addFiles(files, kit.source() / "docs", "docs");
    if (options.solutions) {
        for (const Exercise& exercise : exercises) {
            addCourseFiles(files, course, exercise.solutionFolder);
        }
        std::erase_if(files,
                      [](const auto& file) { return file.first.ends_with("/private.toml"); });
    } else if (!options.allowLeaks) {
        refuseLeaks(course, files);
    }
    FileTree own;
    addFiles(own, kit.data("templates") / "site/index.md", "exercises/README.md");
    files.merge(own); // The course's own front page stays.
    files["labs.md"] = exerciseTables(exercises);

    SitePlan plan(std::move(files));
    plan.add("exercises/README.md", "index", "", course.title);
    plan.add("labs.md", "labs", "", "Lab sheets");
    for (const Exercise& exercise : exercises) {
        RunOptions named = run;
        named.progress = [&](const std::string& what) { run.progress(exercise.id + ": " + what); };
        named.progress("plotting");
        plan.addLab(kit, named, exercise, options);
    }
    plan.addManual();
    run.progress("running Doxygen");
    const FileTree headers = libraryHeaders(kit);
    return plan.build(kit, options.fullReference ? headers : headersUsedBy(exercises, headers));
}

} // namespace

FolderChanges publishSite(const Kit& kit, const RunOptions& run, const Course& course,
                          const fs::path& out, const std::vector<std::string>& ids,
                          const SiteOptions& options) {
    KeptFolder folder(out, ".gpulab-site.json");
    refuseCourseFolder(course, out);
    refuseToWriteInto({kit.source() / "docs"}, out);
    folder.refuseOthersFiles({{"index.html", ""}}); // Early, since the plots take minutes.
    std::vector<Exercise> exercises = course.named(ids);
    std::ranges::sort(exercises, {}, [&](const Exercise& exercise) {
        return std::ranges::find(course.exercises, exercise.id, &Exercise::id);
    });

    const Site site = siteOf(kit, run, course, exercises, options);
    folder.refuseOthersFiles(site.files);
    FolderChanges changes = folder.update(site.files);
    changes.warnings = site.problems;
    return changes;
}

} // namespace gpulab
