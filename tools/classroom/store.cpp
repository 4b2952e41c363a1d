#include "classroom/store.h"

#include "report/json.h"
#include "report/json_document.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <random>

namespace gpulab {

namespace {

/// Null if the file is missing or is not JSON.
nlohmann::json readState(const fs::path& file) {
    auto json = nlohmann::json::parse(fs::exists(file) ? readFile(file) : "", nullptr, false);
    if (!json.is_object()) {
        return {};
    }
    if (json.value("format", nlohmann::json()).is_number() && json["format"] > 1) {
        throw UsageError(file.string() +
                         " was written by a newer gpulab. Use that one, or another --out.");
    }
    return json;
}

} // namespace

std::string freshSeedFile() {
    std::random_device random; // 53 bits, which every reader of JSON keeps whole.
    return dump({{"seed", (std::uint64_t{random()} << 32 | random()) >> 11}});
}

Store::Store(const fs::path& folder) : folder_(resolved(folder)) {
    const fs::path file = state("seed.json");
    const auto json = fs::exists(file) ? readState(file) : nlohmann::json::parse(freshSeedFile());
    if (!json.contains("seed") || !json["seed"].is_number_unsigned()) {
        throw UsageError(file.string() +
                         R"( must hold {"format": 1, "seed": N}. Each result has the seed; )"
                         "or remove the file, and everybody is graded again.");
    }
    seed_ = json["seed"];
}

bool Store::exists() const {
    return fs::exists(state("term.json")) || fs::exists(state("seed.json"));
}

void Store::create() const {
    const bool fresh = !fs::exists(folder_) || (fs::is_directory(folder_) && fs::is_empty(folder_));
    writableFolder(folder_);
    std::error_code notOurs;
    if (fresh) {
        fs::permissions(folder_, fs::perms::owner_all, notOurs);
    }
    fs::permissions(writableFolder(state("")), fs::perms::owner_all, notOurs);
}

void Store::keepSeed() const {
    if (!fs::exists(state("seed.json"))) {
        writeFile(state("seed.json"), dump({{"seed", seed_}}), Flush::ToDisk);
    }
}

std::optional<Result> Store::result(const std::string& student, const std::string& exercise) const {
    const fs::path file = folder_ / resultPath(student, exercise);
    try {
        return fs::exists(file) ? readResult(file) : std::nullopt;
    } catch (const UsageError&) {
        readState(file);
        return std::nullopt;
    }
}

void Store::keep(const std::string& student, const Result& result) const {
    writeFile(folder_ / resultPath(student, result.exercise), resultJson(result), Flush::ToDisk);
}

MarkList Store::lastMarks() const {
    MarkList marks;
    const auto json = readState(state("marks.json"));
    const auto stored = json.contains("marks") ? json["marks"] : nlohmann::json::object();
    for (const auto& [key, points] : stored.items()) {
        marks[key] = points.is_number() ? std::optional(points.get<double>()) : std::nullopt;
    }
    return marks;
}

void Store::keep(const MarkList& marks) const {
    auto json = nlohmann::json::object(); // An ordered one would search its keys one by one.
    for (const auto& [key, points] : marks) {
        json[key] = points ? nlohmann::json(*points) : nlohmann::json();
    }
    writeFile(state("marks.json"), nlohmann::json{{"format", 1}, {"marks", json}}.dump(1),
              Flush::ToDisk);
}

} // namespace gpulab
