// Drives the real gpulab program on a private copy of the fixture course.
#pragma once

#include "support/test.h"

#include <gpulab/base/process.h>

namespace gpulab::test {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

/// A run of the program, with its JSON flattened: "checks/1/status" gives "failed".
struct Reply {
    int status = 0;
    std::string output;
    std::map<std::string, std::string> values;

    /// Whether there is a value, a list or an object at `path`.
    bool has(const std::string& path) const;

    /// These four throw, and so fail the test, where a name is not in the reply.
    std::string operator[](const std::string& path) const;
    double number(const std::string& path) const { return std::stod((*this)[path]); }

    /// The path of a stage's check, with a final slash.
    std::string check(const std::string& stage) const;

    /// The values of `member` in each element of a list.
    Words each(const std::string& list, const std::string& member) const;
};

fs::path sourceRoot();
fs::path kitRoot();

/// A copy of the kit that another user can run, which the build is not in a closed home folder.
fs::path publicKit();

class Lab {
public:
    explicit Lab(const char* fixture = "course", std::string id = "copy");

    /// The course lies in a folder whose name has a space and an accent.
    fs::path course() const { return folder_.path() / "cours d'été"; }
    fs::path exercise() const { return course() / "exercises/unit" / id_; }
    fs::path scratch() const { return folder_.path(); }

    std::string read(const std::string& file) const { return readFile(exercise() / file); }
    void write(const std::string& file, const std::string& text) const {
        writeFile(exercise() / file, text);
    }
    void edit(const std::string& file, const std::string& from, const std::string& to) const;

    /// These run in the exercise's folder.
    Command command(Words arguments) const;
    Reply text(Words arguments) const;
    Reply json(Words arguments, const fs::path& elsewhere = {}) const;
    Reply check(const Words& stages) const;

    /// How many processes have this lab's folder on their command line.
    int processes() const;

    std::map<std::string, std::string> environment;
    fs::path kit = kitRoot();

private:
    ScratchFolder folder_;
    std::string id_;
};

/// Whether this machine offers that protection. All but bubblewrap are tried with publicKit().
bool canConfine(const std::string& protection);

/// A JSON document, flattened.
Reply parsed(const std::string& json);

} // namespace gpulab::test
