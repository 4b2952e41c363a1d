#include "support/program.h"

#include "sandbox/sandbox.h"
#include "support/needs.h"

#include <nlohmann/json.hpp>

#include <fstream>

namespace gpulab::test {

bool Reply::has(const std::string& path) const {
    const auto below = values.lower_bound(path + "/");
    return values.contains(path) || (below != values.end() && below->first.starts_with(path + "/"));
}

std::string Reply::operator[](const std::string& path) const {
    if (!values.contains(path)) {
        throw std::out_of_range("there is no value '" + path + "' in:\n" + output);
    }
    return values.at(path);
}

std::string Reply::check(const std::string& stage) const {
    const Words stages = each("checks", "stage");
    const auto found = std::ranges::find(stages, stage);
    if (found == stages.end()) {
        throw std::out_of_range("there is no stage '" + stage + "' in:\n" + output);
    }
    return "checks/" + std::to_string(found - stages.begin()) + "/";
}

Words Reply::each(const std::string& list, const std::string& member) const {
    Words found;
    for (std::string element; has(element = list + "/" + std::to_string(found.size()));) {
        found.push_back((*this)[element + "/" + member]);
    }
    if (found.empty() && (*this)[list] != "null") { // Flattening makes an empty list null.
        throw std::out_of_range("'" + list + "' is no list in:\n" + output);
    }
    return found;
}

Lab::Lab(const char* fixture, std::string id) : id_(std::move(id)) {
    fs::copy(sourceRoot() / "tests/fixtures" / fixture, course(), fs::copy_options::recursive);
    environment["GPULAB_CACHE"] = kitRoot() / "test-cache";
    environment["TMPDIR"] = writableFolder(scratch() / "tmp dir");
}

void Lab::edit(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = read(file);
    REQUIRE(contains(text, from));
    write(file, text.replace(text.find(from), from.size(), to));
}

Command Lab::command(Words arguments) const {
    arguments.insert(arguments.begin(), kit / "bin/gpulab");
    return {.arguments = arguments,
            .folder = exercise(),
            .environment = environment,
            .limits = {.time = Seconds(900), .memoryBytes = 16ULL << 30}};
}

Reply Lab::text(Words arguments) const {
    const ProcessResult outcome = runCommand(command(std::move(arguments)));
    return {outcome.exitReason == ExitReason::Exited ? outcome.code : -1, outcome.output};
}

Reply Lab::json(Words arguments, const fs::path& elsewhere) const {
    arguments.emplace_back("--json");
    Command plan = command(std::move(arguments));
    plan.folder = elsewhere.empty() ? plan.folder : elsewhere;
    plan.wrapper = {"sh", "-c", "exec \"$@\" 2>/dev/null", "sh"};
    const ProcessResult outcome = runCommand(plan);
    Reply reply = parsed(outcome.output);
    reply.status = outcome.exitReason == ExitReason::Exited ? outcome.code : -1;
    return reply;
}

Reply parsed(const std::string& json) {
    Reply reply{0, json};
    const nlohmann::json flat = nlohmann::json::parse(reply.output).flatten();
    for (const auto& [path, value] : flat.items()) {
        reply.values[path.substr(1)] = value.is_string() ? value.get<std::string>() : value.dump();
    }
    return reply;
}

bool canConfine(const std::string& protection) {
    const SandboxOptions options{.kitRoot = protection == "bubblewrap" ? kitRoot() : publicKit(),
                                 .named = protectionNamed(protection)};
    return messageOf([&] { findSandbox(options); }).empty();
}

Reply Lab::check(const Words& stages) const {
    Words arguments{"check"};
    for (const std::string& stage : stages) {
        arguments.insert(arguments.end(), {"--stage", stage});
    }
    return json(arguments);
}

int Lab::processes() const {
    int count = 0;
    for (const fs::path& process : fs::directory_iterator("/proc")) {
        std::ifstream file(process / "cmdline");
        std::string words;
        std::getline(file, words);
        count += contains(words, scratch().string()) ? 1 : 0;
    }
    return count;
}

fs::path sourceRoot() {
    return GPULAB_SOURCE_ROOT;
}

fs::path kitRoot() {
    return GPULAB_KIT_ROOT;
}

fs::path publicKit() {
    static const ScratchFolder folder;
    fs::path kit = folder.path() / "kit";
    if (!fs::exists(kit)) {
        fs::permissions(folder.path(), fs::perms{0711});
        const ProcessResult installed = runCommand(
            {.arguments = {"sh", "-c", R"(umask 022; cmake --install "$0" --prefix "$1")",
                           kitRoot(), kit}});
        if (!installed.succeeded()) {
            throw std::runtime_error("cannot install the kit:\n" + installed.output);
        }
    }
    return kit;
}

} // namespace gpulab::test
