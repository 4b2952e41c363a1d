#include "classroom/store.h"

#include "report/json.h"
#include "report/json_document.h"

#include <gpulab/detail/errors.h>
#include <gpulab/detail/files.h>

#include <random>

namespace gpulab {

namespace {

/// Null if the file is missing or is not JSON.
Json readState(const fs::path& file) {
    Json json = fs::exists(file) ? Json::parse(detail::readFile(file), nullptr, false) : Json();
    if (!json.is_object()) {
        return {};
    }
    if (json.value("format", Json()).is_number() && json["format"] > 1) {
        throw detail::UsageError(file.string() +
                                 " was written by a newer gpulab. Use that one, or another --out.");
    }
    return json;
}

} // namespace

std::string freshSeedFile() {
    std::random_device random; // 53 bits, which every reader of JSON keeps whole.
    return dump({{"seed", (std::uint64_t{random()} << 32 | random()) >> 11}});
}

Store::Store(const fs::path& folder) : folder_(fs::weakly_canonical(fs::absolute(folder))) {
    const bool fresh = !fs::exists(folder_) || (fs::is_directory(folder_) && fs::is_empty(folder_));
    detail::writableFolder(folder_);
    std::error_code notOurs;
    if (fresh) {
        fs::permissions(folder_, fs::perms::owner_all, notOurs);
    }
    fs::permissions(detail::writableFolder(state("")), fs::perms::owner_all, notOurs);
}

std::uint64_t Store::seed() const {
    const fs::path file = state("seed.json");
    if (!fs::exists(file)) {
        detail::writeFile(file, freshSeedFile(), detail::Flush::ToDisk);
    }
    const Json json = readState(file);
    if (!json.contains("seed") || !json["seed"].is_number_unsigned()) {
        throw detail::UsageError(
            file.string() + R"( must hold {"format": 1, "seed": N}. Each result has the seed; )"
                            "or remove the file, and everybody is graded again.");
    }
    return json["seed"];
}

std::optional<Result> Store::result(const std::string& student, const std::string& exercise) const {
    const fs::path file = resultFile(student, exercise);
    try {
        return fs::exists(file) ? readResult(file) : std::nullopt;
    } catch (const detail::UsageError&) {
        readState(file);
        return std::nullopt;
    }
}

void Store::keep(const std::string& student, const Result& result) const {
    const fs::path file = resultFile(student, result.exercise);
    const std::string json = resultJson(result);
    if (!fs::exists(file) || detail::readFile(file) != json) {
        detail::writeFile(file, json, detail::Flush::ToDisk);
    }
}

void Store::mirror(const fs::path& folder, const std::map<std::string, std::string>& files) {
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(folder, absent)) {
        if (!files.contains(file.filename())) {
            fs::remove(file, absent);
        }
    }
    for (const auto& [name, text] : files) {
        if (!fs::exists(folder / name) || detail::readFile(folder / name) != text) {
            detail::writeFile(folder / name, text);
        }
    }
    fs::remove(folder, absent); // Only if it is empty.
}

MarkList Store::lastMarks() const {
    MarkList marks;
    const Json json = readState(state("marks.json"));
    const Json stored = json.contains("marks") ? json["marks"] : Json::object();
    for (const auto& [key, points] : stored.items()) {
        marks[key] = points.is_number() ? std::optional(points.get<double>()) : std::nullopt;
    }
    return marks;
}

void Store::keep(const MarkList& marks) const {
    Json json = Json::object();
    for (const auto& [key, points] : marks) {
        json[key] = points ? Json(*points) : Json();
    }
    detail::writeFile(state("marks.json"), dump({{"marks", json}}), detail::Flush::ToDisk);
}

void Store::removePartialFiles() const {
    std::error_code absent;
    for (const char* below : {"results", "feedback", "state"}) {
        for (const fs::path& file : fs::recursive_directory_iterator(folder_ / below, absent)) {
            if (file.extension() == ".part" && fs::is_regular_file(file)) {
                fs::remove(file, absent);
            }
        }
    }
}

} // namespace gpulab
