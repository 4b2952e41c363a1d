#include "classroom/store.h"

#include "problem/sha256.h"
#include "report/json.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <fmt/format.h>

#include <random>
#include <set>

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

/// It is named after all that it follows from, and not after a student, whose key may change.
std::string detailsFileOf(const Result& result) {
    const Provenance from = result.provenance.value_or(Provenance());
    return sha256(fmt::format("{} {} {} {} {}", result.exercise, nameOf(result.language),
                              from.submission, from.rubric,
                              result.measured ? result.measured->seconds : 0)) +
           ".json";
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

Json Store::details(const Result& result) const {
    const fs::path file = state("pages") / detailsFileOf(result);
    Json json = Json::parse(fs::exists(file) ? readFile(file) : "", nullptr, false);
    return json.is_object() && json["format"] == 1 && json["trace"].is_string() ? json : Json();
}

void Store::keepDetails(const Result& result, const Json& details) const {
    writeFile(state("pages") / detailsFileOf(result), dump(details));
}

void Store::removeDetailsOfAllBut(const std::vector<const Result*>& results) const {
    std::set<std::string> wanted;
    for (const Result* result : results) {
        wanted.insert(detailsFileOf(*result));
    }
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(state("pages"), absent)) {
        if (file.extension() == ".json" && isSha256(file.stem().string()) &&
            !wanted.contains(file.filename())) {
            fs::remove(file, absent);
        }
    }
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
