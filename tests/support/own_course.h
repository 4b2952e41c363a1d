// A course of an instructor's own, which `gpulab new` has started, and ways to run shell commands.
#pragma once

#include "classroom/file_tree.h"
#include "support/program.h"

namespace gpulab::test {

/// Runs `script` in `folder` with `set -e`, and with the gpulab of `kit` first on the PATH.
inline Reply shell(const fs::path& folder, const std::string& script,
                   const fs::path& kit = kitRoot(), const Words& wrapper = {}) {
    const ProcessResult outcome =
        runCommand({.arguments = {"bash", "-ec", script},
                    .wrapper = wrapper,
                    .folder = folder,
                    .environment = {{"PATH", (kit / "bin:").string() + environmentValue("PATH")},
                                    {"GPULAB_CACHE", kit / "test-cache"}},
                    .limits = {.time = Seconds(1200), .memoryBytes = 16ULL << 30}});
    return {outcome.exitReason == ExitReason::Exited ? outcome.code : -1, outcome.output};
}

/// The output of a script that must succeed.
inline std::string mustRun(const fs::path& folder, const std::string& script) {
    const Reply reply = shell(folder, script);
    INFO(script << "\n" << reply.output);
    REQUIRE(reply.status == 0);
    return reply.output;
}

class OwnCourse {
public:
    /// It has the exercises `unit/first` and `unit/second`, and lies in `mine`.
    OwnCourse() {
        mustRun(root(), "gpulab new unit/first --course mine; cd mine; gpulab new unit/second");
    }

    fs::path root() const { return writableFolder(scratch_.path() / "l'été dernier"); }
    Reply run(const std::string& script) const { return shell(root(), script); }
    std::string read(const std::string& file) const { return readFile(root() / file); }
    void write(const std::string& file, const std::string& text) const {
        writeFile(root() / file, text);
    }
    void append(const std::string& file, const std::string& text) const {
        write(file, read(file) + text);
    }

    /// The paths and the content of all that a folder holds, but for hidden files.
    std::string everythingIn(const std::string& folder) const {
        FileTree tree;
        addFiles(tree, root() / folder, "");
        std::string all;
        for (const auto& [path, bytes] : tree) {
            all += "\n/" + path + "\n" + bytes;
        }
        return all;
    }

    /// The line of the solutions that the starters lack.
    static std::string secretLine() { return "out[i] = in[i] * in[i];"; }

private:
    ScratchFolder scratch_;
};

/// Runs `gpulab run` in `folder`. Returns its report, with the exit status and all that was
/// printed.
inline Reply reportOfRun(const fs::path& folder, const std::string& arguments) {
    const Reply reply = shell(folder, "gpulab run --report report.json " + arguments);
    INFO(reply.output);
    Reply report = parsed(readFile(folder / "report.json"));
    report.status = reply.status;
    report.output = reply.output;
    return report;
}

} // namespace gpulab::test
