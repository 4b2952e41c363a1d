#include "course/course.h"

#include "course/gpu_file.h"
#include "gpu/gpus.h"

#include "result/vocabulary.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace gpulab {
namespace {

constexpr std::pair<std::string_view, std::optional<double> Budgets::*> budgetKeys[] = {
    {"max-sector-excess", &Budgets::maxSectorExcess},
    {"max-bank-excess", &Budgets::maxBankExcess},
    {"min-reuse", &Budgets::minReuse},
    {"min-register-reuse", &Budgets::minRegisterReuse},
    {"min-load-width", &Budgets::minLoadWidth},
    {"max-reloaded", &Budgets::maxReloaded},
    {"max-global-atomics", &Budgets::maxGlobalAtomics},
    {"max-local-atomics", &Budgets::maxLocalAtomics},
    {"max-collisions", &Budgets::maxCollisions},
    {"min-parallelism", &Budgets::minParallelism},
    {"min-groups", &Budgets::minGroups},
    {"max-idle-lanes", &Budgets::maxIdleLanes},
    {"max-divergence", &Budgets::maxDivergence},
    {"max-work", &Budgets::maxWork},
    {"max-loop-work", &Budgets::maxLoopWork},
    {"max-comparisons", &Budgets::maxComparisons},
    {"max-stores", &Budgets::maxStores},
    {"max-waits", &Budgets::maxWaits},
    {"max-copies", &Budgets::maxCopies},
    {"min-overlap", &Budgets::minOverlap},
    {"max-barriers", &Budgets::maxBarriers},
    {"max-local-accesses", &Budgets::maxLocalAccesses},
    {"min-occupancy", &Budgets::minOccupancy}};

/// What differs by the `kind` in exercise.toml.
struct KindRules {
    std::string_view name;
    ExerciseKind kind;
    bool hasSafetyAndTechnique;
};

constexpr KindRules kindRules[] = {{"opencl", ExerciseKind::OpenCl, true},
                                   {"host", ExerciseKind::Host, false},
                                   {"mpi", ExerciseKind::Mpi, true}};

/// Removes the stages that the exercise's kind does not have. `entry` is its table in course.toml.
void applyKindRules(const TomlTable& entry, Exercise& exercise) {
    const KindRules& rules = *std::ranges::find(kindRules, exercise.kind, &KindRules::kind);
    if (exercise.onEngine && exercise.rubric.scores(Stage::Speed) &&
        !exercise.rubric.scoresPrediction()) {
        entry.fail("path", "names an exercise whose device is the engine, which is never timed. "
                           "Give `speed` no points, or set speed.predicted-on");
    }
    if (rules.hasSafetyAndTechnique) {
        return;
    }
    if (exercise.rubric.scores(Stage::Safety) ||
        exercise.rubric.points.contains(Stage::Technique)) {
        entry.fail(
            "path",
            fmt::format(
                "names an exercise of the kind \"{}\", which can have no safety or technique stage",
                rules.name));
    }
    exercise.rubric.points.erase(Stage::Safety);
}

void readTechnique(const TomlTable& table, Rubric& rubric) {
    std::vector<std::string_view> keys{"points", "model"};
    for (const auto& [key, member] : budgetKeys) {
        keys.push_back(key);
        if (table.has(key)) {
            rubric.budgets.*member = table.number(key, key.ends_with("excess") ? 1 : 0,
                                                  member == &Budgets::minOccupancy ? 1 : 1e9);
        }
    }
    table.allowOnly(keys);
    rubric.gpuModel = table.text("model", rubric.gpuModel);
}

/// Reads the stages' tables over what `rubric` holds, so that a course can override an exercise.
void readRubric(const TomlTable& file, Rubric& rubric) {
    for (const Stage stage : allStages) {
        if (file.has(nameOf(stage))) {
            rubric.points[stage] =
                file.table(nameOf(stage)).number("points", 0, 1e6, rubric.points[stage]);
        }
    }
    file.table("correctness").allowOnly({"points"});
    file.table("safety").allowOnly({"points"});
    readTechnique(file.table("technique"), rubric);

    const TomlTable speed = file.table("speed");
    speed.allowOnly({"points", "target", "predicted-on"});
    rubric.speedGpu = speed.text("predicted-on", rubric.speedGpu);
    if (!rubric.speedGpu.empty()) {
        try {
            chooseModelledGpu(gpuNamed(rubric.speedGpu).id);
        } catch (const UsageError& error) {
            speed.fail("predicted-on", std::string("must name a modelled GPU: ") + error.what());
        }
    }
    rubric.speedTarget = speed.number("target", 0.001, 1, rubric.speedTarget);
    if (file.has("speed") && rubric.points[Stage::Speed] > 0 && rubric.speedTarget == 0) {
        speed.fail("target", "is missing: give the fraction of the roof that earns all the points");
    }

    const TomlTable limits = file.table("limits");
    limits.allowOnly({"seconds", "memory-mib"});
    rubric.secondsPerCase = limits.number("seconds", 0.1, 86400, rubric.secondsPerCase);
    if (limits.has("memory-mib")) {
        rubric.memoryBytes = static_cast<std::size_t>(limits.wholeNumber("memory-mib", 64, 1 << 24))
                             << 20;
    }

    if (file.has("waive")) {
        rubric.waived.clear();
    }
    for (const std::string& name : file.texts("waive")) {
        rubric.waived.push_back(readFindingKind(file, "waive", name));
    }
}

std::vector<std::string_view> withRubricKeys(std::vector<std::string_view> keys) {
    keys.insert(keys.end(), {"waive", "correctness", "safety", "technique", "speed", "limits"});
    return keys;
}

std::vector<Language> readLanguages(const TomlTable& file, const std::vector<Language>& fallback) {
    if (!file.has("languages")) {
        return fallback;
    }
    const std::vector<std::string> names = file.texts("languages");
    std::vector<Language> languages;
    for (const std::string& name : names) {
        if (const auto language = languageNamed(name);
            language && std::ranges::count(names, name) == 1) {
            languages.push_back(*language);
        }
    }
    if (names.empty() || languages.size() != names.size()) {
        file.fail("languages", R"(must list "opencl", "cuda" or both, each once)");
    }
    return languages;
}

std::vector<Hint> readHints(const TomlTable& file, std::string_view key) {
    std::vector<Hint> hints;
    for (const auto& entry : file.textsOrTables(key)) {
        const auto* table = std::get_if<TomlTable>(&entry);
        if (table == nullptr) {
            hints.push_back({std::get<std::string>(entry)});
            continue;
        }
        table->allowOnly({"text", "for"});
        Hint& hint = hints.emplace_back(Hint{table->text("text")});
        for (const std::string& name : table->texts("for")) {
            hint.kinds.push_back(readFindingKind(*table, "for", name));
        }
    }
    return hints;
}

/// Reads what differs by language. The exercise's OpenCL files and hints must have been read.
void readLanguageParts(const TomlTable& file, Exercise& exercise) {
    if (!exercise.hasKernels()) {
        for (const std::string_view key : {"languages", "cuda-hints", "device"}) {
            if (file.has(key)) {
                file.fail(key, "is only for an exercise that has kernels");
            }
        }
        return;
    }
    exercise.languages = readLanguages(file, {Language::OpenCl});
    for (const std::string_view key : {"files", "required"}) {
        if (file.has(key) && !exercise.offers(Language::OpenCl)) {
            file.fail(key, "is only for OpenCL. An answer in CUDA is the one file kernel.cu");
        }
    }
    if (file.has("cuda-hints") && !exercise.offers(Language::Cuda)) {
        file.fail("cuda-hints", R"(needs "cuda" among 'languages')");
    }
    LanguageParts cuda{{cudaFile}, {cudaFile}, readHints(file, "cuda-hints")};
    if (!file.has("cuda-hints")) {
        for (const Hint& hint : exercise.hints) {
            cuda.hints.push_back({inWordsOf(Language::Cuda, hint.text), hint.kinds});
        }
    }
    exercise.parts = {{Language::OpenCl, {exercise.files, exercise.required, exercise.hints}},
                      {Language::Cuda, cuda}};
}

void readExercise(Exercise& exercise) {
    const TomlTable file = TomlTable::read(exercise.folder / "exercise.toml");
    file.allowOnly(
        withRubricKeys({"format", "title", "kind", "problem", "files", "required", "languages",
                        "hints", "cuda-hints", "prerequisites", "timed", "device"}));
    exercise.title = file.text("title");
    const auto* rules = std::ranges::find(kindRules, file.text("kind", "opencl"), &KindRules::name);
    if (rules == std::end(kindRules)) {
        file.fail("kind", file.text("kind") == "cuda"
                              ? R"(cannot be "cuda". Leave it out, and write languages = ["cuda"])"
                              : R"(must be "opencl", "host" or "mpi")");
    }
    exercise.kind = rules->kind;
    exercise.hints = readHints(file, "hints");
    exercise.prerequisites = file.texts("prerequisites");
    exercise.problemFolder = (exercise.folder / file.text("problem", "problem")).lexically_normal();
    for (const std::string_view name : {"args.h", "problem.cpp"}) {
        const bool own =
            name == "args.h" && fs::is_regular_file(exercise.folder / "problem" / name);
        if (!own && !fs::is_regular_file(exercise.problemFolder / name)) {
            file.fail("problem", fmt::format("must name a folder that holds {}, and {} does not",
                                             name, exercise.problemFolder.string()));
        }
    }
    using Names = std::vector<std::string>;
    exercise.files = file.has("files") ? file.texts("files") : Names{"kernel.cl", "host.cpp"};
    exercise.required = file.has("required") ? file.texts("required") : Names{"kernel.cl"};
    if (!std::ranges::all_of(exercise.files, isPlainName) ||
        std::ranges::count(exercise.files, "host.cpp") != 1) {
        file.fail("files", "must list plain file names, host.cpp among them");
    }
    if (std::ranges::count(exercise.files, cudaFile) > 0) {
        file.fail("files", R"(must not list kernel.cu. Put "cuda" among 'languages' instead)");
    }
    for (const std::string& name : exercise.required) {
        if (std::ranges::count(exercise.files, name) == 0) {
            file.fail("required", fmt::format("names {}, which is not among 'files'", name));
        }
    }
    readLanguageParts(file, exercise);
    exercise.onEngine = file.has("device");
    if (exercise.onEngine && file.text("device") != "engine") {
        file.fail("device", R"(must be "engine". Leave it out for the machine's own device)");
    }
    exercise.rubric.points = {{Stage::Build, 0}, {Stage::Safety, 0}, {Stage::Speed, 0}};
    if (!file.flag("timed", true)) {
        exercise.rubric.points.erase(Stage::Speed);
    }
    file.table("correctness").number("points", 0, 1e6); // Throws if it is missing.
    readRubric(file, exercise.rubric);
}

/// Adds the exercise in those of its languages that the course allows, or else leaves it out.
void offer(Course& course, Exercise exercise) {
    if (exercise.hasKernels()) {
        std::vector<Language> offered = course.languages;
        std::erase_if(offered, [&](Language language) { return !exercise.offers(language); });
        if (offered.empty()) {
            course.leftOut.push_back(std::move(exercise));
            return;
        }
        exercise.languages = offered;
    }
    course.exercises.push_back(exercise.in(exercise.languages.front()));
}

std::string tomlString(const std::string& text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ') {
            quoted += fmt::format("\\u{:04X}", static_cast<int>(c));
        } else {
            quoted += c;
        }
    }
    return quoted + '"';
}

std::string contentVersion(const Course& course) {
    std::string all = readFile(course.root / "exercises/course.toml");
    for (const Exercise& exercise : course.exercises) {
        all += readFile(exercise.folder / "exercise.toml") +
               readFile(exercise.problemFolder / "problem.cpp");
    }
    std::erase(all, '\r'); // Git may have changed the line ends.
    return contentHash(all).substr(0, 12);
}

} // namespace

std::string titlesOf(const std::vector<Language>& languages) {
    std::string text;
    for (const Language language : languages) {
        text += fmt::format("{}{}", text.empty() ? "" : " and ", titleOf(language));
    }
    return text;
}

bool isPlainName(const std::string& name) {
    return !name.empty() && std::isalnum(static_cast<unsigned char>(name[0])) != 0 &&
           std::ranges::all_of(name, [](unsigned char c) {
               return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
           });
}

fs::path findCourse(const fs::path& start) {
    fs::path folder =
        fs::weakly_canonical(start.empty() ? fs::current_path() : fs::absolute(start));
    while (!fs::exists(folder / "exercises/course.toml")) {
        if (folder == folder.parent_path()) {
            return {};
        }
        folder = folder.parent_path();
    }
    return folder;
}

Exercise Exercise::in(Language wanted) const {
    Exercise view = *this;
    if (const auto found = parts.find(wanted); found != parts.end() && wanted != language()) {
        view.kind = wanted == Language::Cuda ? ExerciseKind::Cuda : ExerciseKind::OpenCl;
        view.files = found->second.files;
        view.required = found->second.required;
        view.hints = found->second.hints;
    }
    return view;
}

std::vector<Exercise> Exercise::inEachLanguage() const {
    std::vector<Exercise> views;
    views.reserve(languages.size());
    for (const Language offered : languages) {
        views.push_back(in(offered));
    }
    return views;
}

std::vector<std::string> Exercise::offeredFiles() const {
    std::vector<std::string> names;
    for (const Exercise& view : inEachLanguage()) {
        names.insert(names.end(), view.files.begin(), view.files.end());
    }
    return names;
}

std::vector<std::string> Exercise::knownFiles() const {
    std::vector<std::string> names = files;
    for (const auto& [other, theirs] : parts) {
        if (other != language()) {
            names.insert(names.end(), theirs.files.begin(), theirs.files.end());
        }
    }
    return names;
}

std::string Exercise::offerText() const {
    return fmt::format("this course offers {} in {} only", id, titlesOf(languages));
}

std::map<std::string, fs::path> Exercise::problemFiles() const {
    std::map<std::string, fs::path> found;
    for (const fs::path& from : {problemFolder, folder / "problem"}) {
        std::error_code absent;
        for (const fs::path& file : fs::directory_iterator(from, absent)) {
            if (file.extension() == ".h" || file.extension() == ".cl" ||
                (file.extension() == ".cpp" && from == problemFolder)) {
                found[file.filename()] = file;
            }
        }
    }
    return found;
}

std::map<std::string_view, double> Budgets::byKey() const {
    std::map<std::string_view, double> values;
    for (const auto& [key, member] : budgetKeys) {
        if (const std::optional<double> value = this->*member) {
            values[key] = *value;
        }
    }
    return values;
}

double Rubric::maxScore() const {
    double sum = 0;
    for (const auto& [stage, value] : points) {
        sum += value;
    }
    return sum;
}

std::set<Stage> Rubric::stages(bool timed) const {
    std::set<Stage> all;
    for (const auto& [stage, value] : points) {
        if (stage != Stage::Speed || value > 0 || timed) {
            all.insert(stage);
        }
    }
    return all;
}

const Exercise* Course::find(const std::string& id) const {
    const auto found = std::ranges::find(exercises, id, &Exercise::id);
    return found != exercises.end() ? &*found : nullptr;
}

const Exercise* Course::exerciseHere() const {
    for (const Exercise& candidate : exercises) {
        if (liesWithin(fs::current_path(), candidate.folder)) {
            return &candidate;
        }
    }
    return nullptr;
}

std::vector<const Exercise*> Course::knownExercises() const {
    std::vector<const Exercise*> all;
    for (const std::vector<Exercise>* list : {&exercises, &leftOut}) {
        for (const Exercise& exercise : *list) {
            all.push_back(&exercise);
        }
    }
    return all;
}

std::vector<Exercise> Course::named(const std::vector<std::string>& ids) const {
    std::vector<Exercise> found;
    for (const std::string& id : ids) {
        if (std::ranges::count(found, id, &Exercise::id) == 0) {
            found.push_back(exercise(id));
        }
    }
    return ids.empty() ? exercises : found;
}

const Exercise& Course::exercise(const std::string& id) const {
    if (const Exercise* found = id.empty() ? exerciseHere() : find(id)) {
        return *found;
    }
    for (const Exercise& absent : leftOut) {
        if (id.empty() ? liesWithin(fs::current_path(), absent.folder) : absent.id == id) {
            throw UsageError(fmt::format("{} is left out of this course: it is written in {} only, "
                                         "and 'languages' in course.toml allows only {}",
                                         absent.id, titlesOf(absent.languages),
                                         titlesOf(languages)));
        }
    }
    std::vector<std::string_view> ids;
    ids.reserve(exercises.size());
    for (const Exercise& candidate : exercises) {
        ids.push_back(candidate.id);
    }
    throw UsageError((id.empty() ? "name an exercise, or go into its folder"
                                 : "the course has no exercise '" + id + "'") +
                     suggestion(id, ids));
}

Course loadCourse(const fs::path& folder) {
    if (!folder.empty() && !fs::is_directory(folder)) {
        throw UsageError("--course: " + folder.string() + " is not a folder");
    }
    Course course{.root = findCourse(folder)};
    if (course.root.empty()) {
        throw UsageError(fmt::format("there is no exercises/course.toml in or above {}. Go into a "
                                     "course's folder, or pass --course DIR. `gpulab handout DIR` "
                                     "writes a copy of the course that comes with the kit.",
                                     (folder.empty() ? fs::current_path() : folder).string()));
    }
    const TomlTable file = TomlTable::read(course.root / "exercises/course.toml");
    file.allowOnly({"format", "title", "version", "languages", "late", "exercise"});
    course.title = file.text("title");
    course.languages = readLanguages(file, course.languages);
    for (const TomlTable& entry : file.tables("exercise")) {
        entry.allowOnly(withRubricKeys({"path", "weight", "late", "by-hand"}));
        const fs::path path = entry.text("path");
        Exercise exercise{.id = path.filename(),
                          .unit = path.parent_path(),
                          .folder = course.root / "exercises" / path,
                          .solutionFolder = course.root / "solutions" / path,
                          .weight = entry.number("weight", 0, 1e6, 1)};
        if (!isPlainName(exercise.id) || !isPlainName(exercise.unit)) {
            entry.fail("path", "must be <unit>/<id>, in letters, digits, '-', '_' and '.'");
        }
        if (!fs::exists(exercise.folder / "exercise.toml")) {
            entry.fail("path", "names a folder with no exercise.toml: " + exercise.folder.string());
        }
        if (course.find(exercise.id) != nullptr ||
            std::ranges::count(course.leftOut, exercise.id, &Exercise::id) > 0) {
            entry.fail("path", "repeats the id " + exercise.id + ". Ids must differ across units");
        }
        readExercise(exercise);
        readRubric(entry, exercise.rubric);
        exercise.byHand = readHandParts(entry);
        exercise.late = readLatePolicy(entry, readLatePolicy(file, {}));
        applyKindRules(entry, exercise);
        offer(course, std::move(exercise));
    }
    for (Exercise& exercise : course.exercises) {
        std::erase_if(exercise.prerequisites, [&](const std::string& id) {
            return std::ranges::count(course.leftOut, id, &Exercise::id) > 0;
        });
    }
    if (course.exercises.empty() && !course.leftOut.empty()) {
        file.fail("languages", fmt::format("leaves out every exercise: none is written in {}",
                                           titlesOf(course.languages)));
    }
    if (course.exercises.empty()) {
        file.fail("exercise", "is missing: add an [[exercise]] table with a path");
    }
    course.version = file.text("version", contentVersion(course));
    return course;
}

std::string rubricText(const Rubric& rubric) {
    std::vector<std::string> waived(rubric.waived.size());
    std::ranges::transform(rubric.waived, waived.begin(),
                           [](FindingKind kind) { return tomlString(std::string(nameOf(kind))); });
    std::string text =
        fmt::format("waive = [{}]\nlimits = {{ seconds = {:f}, memory-mib = {} }}\n",
                    fmt::join(waived, ", "), rubric.secondsPerCase, rubric.memoryBytes >> 20);
    for (const auto& [stage, points] : rubric.points) {
        std::string more;
        if (stage == Stage::Technique) {
            more = ", model = " + tomlString(rubric.gpuModel);
            for (const auto& [key, member] : budgetKeys) {
                if (const std::optional<double>& budget = rubric.budgets.*member) {
                    more += fmt::format(", {} = {}", key, *budget);
                }
            }
        } else if (stage == Stage::Speed && rubric.speedTarget > 0) {
            more = fmt::format(", target = {}", rubric.speedTarget);
            more +=
                rubric.speedGpu.empty() ? "" : ", predicted-on = " + tomlString(rubric.speedGpu);
        }
        if (stage != Stage::Build) {
            text += fmt::format("{} = {{ points = {}{} }}\n", nameOf(stage), points, more);
        }
    }
    return text;
}

std::string courseFileOf(const Course& course, const std::vector<Exercise>& exercises) {
    std::vector<std::string> languages(course.languages.size());
    std::ranges::transform(course.languages, languages.begin(), [](Language language) {
        return tomlString(std::string(nameOf(language)));
    });
    std::string text = fmt::format("format = 1\ntitle = {}\nversion = {}\nlanguages = [{}]\n",
                                   tomlString(course.title), tomlString(course.version),
                                   fmt::join(languages, ", "));
    for (const Exercise& e : exercises) {
        text += fmt::format("\n[[exercise]]\npath = \"{}/{}\"\nweight = {}\n{}", e.unit, e.id,
                            e.weight, rubricText(e.rubric) + gradingPolicyText(e.late, e.byHand));
    }
    return text;
}

FindingKind readFindingKind(const TomlTable& table, std::string_view key, const std::string& name) {
    const std::optional<FindingKind> kind = kindNamed(name);
    if (!kind) {
        table.fail(key, fmt::format("has '{}', which is no kind of finding{}", name,
                                    suggestion(name, allKindNames())));
    }
    return *kind;
}

} // namespace gpulab
