#include "classroom/student_files.h"

#include "classroom/archive_reader.h"
#include "classroom/names.h"
#include "report/json.h"

#include <JC/detail/source_text.h>
#include <gpulab/detail/errors.h>
#include <gpulab/detail/files.h>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace gpulab {

namespace {

constexpr int deepestNesting = 3;

struct Candidate {
    std::string path, name, text;
    std::int64_t attempt = 0;
    std::string exercise; ///< The one that a folder or an archive above it is named after.
};

/// All that a handin holds, with its archives opened.
class Contents {
public:
    Contents(const Handin& handin, const Course& course) : course_(course) {
        for (const HandedFile& file : handin.files) {
            const auto replaces = [&](const HandedFile& other) {
                return other.attempt > file.attempt &&
                       plainFileName(other.path) == plainFileName(file.path);
            };
            if (file.path.empty() || file.path.ends_with('/') ||
                std::ranges::any_of(handin.files, replaces)) {
                continue;
            }
            add({file.path, file.objection, 0,
                 [&](std::size_t most) {
                     if (fs::file_size(file.stored) > most) {
                         throw Refusal(fmt::format("{} is larger than the limit of {} MiB",
                                                   file.path, most >> 20));
                     }
                     return detail::readFile(file.stored);
                 }},
                file.attempt, 0);
        }
    }

    std::vector<Candidate> candidates;
    std::vector<std::string> paths;
    std::string packedVersion;

private:
    void add(const ArchivedFile& file, std::int64_t attempt, int depth) {
        if (!file.objection.empty()) {
            throw Refusal(file.objection);
        }
        if (isClutter(file.path)) {
            return;
        }
        const std::string name = plainFileName(file.path.substr(file.path.rfind('/') + 1));
        const auto wants = [&](const Exercise& e) {
            return std::ranges::any_of(
                e.files, [&](const std::string& f) { return plainFileName(f) == name; });
        };
        if (hasArchiveName(file.path)) {
            return open(file, attempt, depth);
        }
        paths.push_back(file.path);
        if (name == packManifestName) {
            packedVersion = packedCourseVersion(file.read(mostSourceBytes));
        } else if (std::ranges::any_of(course_.exercises, wants)) {
            candidates.push_back({file.path, name,
                                  jc::detail::decodeText(file.read(mostSourceBytes)), attempt,
                                  exerciseOf(file.path)});
            sourceBytes_ += candidates.back().text.size();
            if (sourceBytes_ > mostHandinBytes) {
                throw Refusal("it holds more than the limit of " + budget_.limits);
            }
        }
    }

    void open(const ArchivedFile& archive, std::int64_t attempt, int depth) {
        if (depth == deepestNesting) {
            throw Refusal(fmt::format("its archives are nested more than {} deep", deepestNesting));
        }
        try {
            const std::string bytes = archive.read(mostHandinBytes);
            if (bytes.empty()) {
                return;
            }
            readArchive(std::string_view(bytes), budget_, [&](ArchivedFile inner) {
                inner.path = archive.path + "/" + inner.path;
                add(inner, attempt, depth + 1);
            });
        } catch (const Refusal& refusal) {
            throw depth == 0 ? Refusal(archive.path + ": " + refusal.what()) : refusal;
        }
    }

    /// The innermost such name wins.
    std::string exerciseOf(const std::string& path) const {
        std::vector<std::string> parts = partsOf(path);
        for (parts.pop_back(); !parts.empty(); parts.pop_back()) {
            std::string part = lowered(parts.back());
            while (hasArchiveName(part)) {
                part = plainFileName(part);
                part.erase(part.rfind('.'));
            }
            for (const Exercise& exercise : course_.exercises) {
                if (part == lowered(exercise.id)) {
                    return exercise.id;
                }
            }
        }
        return "";
    }

    const Course& course_;
    ArchiveBudget budget_{mostHandinBytes, 5000, "64 MiB or 5000 files"};
    std::size_t sourceBytes_ = 0;
};

/// Keeps those with the greatest `rank`.
void keepBest(std::vector<const Candidate*>& candidates, const auto& rank) {
    if (!candidates.empty()) {
        const auto best = rank(std::ranges::max(candidates, {}, rank));
        std::erase_if(candidates, [&](const Candidate* c) { return rank(c) < best; });
    }
}

std::string listed(std::vector<std::string> paths) {
    if (paths.size() > 6) {
        paths.resize(6);
        paths.emplace_back("and more");
    }
    return fmt::format("{}", fmt::join(paths, ", ")).substr(0, 600);
}

void pickOne(const Contents& contents, const Exercise& exercise,
             const std::vector<Exercise>& graded, const std::string& name, Picked& picked) {
    const bool hasOwnFolder =
        std::ranges::count(contents.candidates, exercise.id, &Candidate::exercise) > 0;
    std::vector<const Candidate*> found;
    for (const Candidate& candidate : contents.candidates) {
        if (candidate.name == plainFileName(name) &&
            (candidate.exercise == exercise.id || candidate.exercise.empty())) {
            found.push_back(&candidate);
        }
    }
    keepBest(found, [](const Candidate* c) { return c->attempt; });
    keepBest(found, [](const Candidate* c) { return !c->exercise.empty(); });
    const bool required = std::ranges::count(exercise.required, name) > 0;
    const bool loose = !found.empty() && found[0]->exercise.empty();
    if (loose && hasOwnFolder && !required) {
        return; // It lies beside this exercise's folder, and is some other's.
    }

    std::vector<std::string> paths;
    std::set<std::string> texts;
    for (const Candidate* candidate : found) {
        paths.push_back(candidate->path);
        texts.insert(candidate->text);
    }
    const auto fail = [&](Picked::State state, std::string problem) {
        picked.state = std::max(picked.state, state);
        picked.problems.push_back(std::move(problem));
    };
    const auto alsoWants = [&](const Exercise& other) {
        return other.id != exercise.id && std::ranges::count(other.files, name) > 0 &&
               std::ranges::count(contents.candidates, other.id, &Candidate::exercise) == 0;
    };
    if (texts.size() > 1) {
        fail(Picked::State::Unclear,
             fmt::format("{} is ambiguous: there are {}", name, listed(paths)));
    } else if (loose && std::ranges::any_of(graded, alsoWants)) {
        fail(Picked::State::Unclear,
             fmt::format("{} is ambiguous: no folder says which exercise {} is for", name,
                         paths[0]));
    } else if (!found.empty()) {
        picked.files[name] = found[0]->text;
    } else if (required) {
        fail(Picked::State::Missing,
             fmt::format("{} is missing; the submission holds {}", name, listed(contents.paths)));
    }
}

} // namespace

std::vector<Picked> pickFiles(const Handin& handin, const Course& course,
                              const std::vector<Exercise>& exercises) {
    std::vector<Picked> all(exercises.size());
    try {
        const Contents contents(handin, course);
        for (std::size_t i = 0; i < exercises.size(); ++i) {
            if (contents.paths.empty()) {
                all[i] = {.state = Picked::State::Nothing, .problems = {"nothing was handed in"}};
                continue;
            }
            for (const std::string& name : exercises[i].files) {
                pickOne(contents, exercises[i], exercises, name, all[i]);
            }
            if (!contents.packedVersion.empty() && contents.packedVersion != course.version) {
                all[i].notes.push_back(
                    fmt::format("packed from version {} of the course, which is now {}",
                                contents.packedVersion.substr(0, 40), course.version));
            }
        }
    } catch (const std::runtime_error& refusal) { // A file that cannot be read, too.
        std::ranges::fill(all, Picked{.state = Picked::State::Unclear,
                                      .problems = {std::string("refused: ") + refusal.what()}});
    }
    return all;
}

} // namespace gpulab
