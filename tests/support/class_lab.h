// The fixture course with a class to grade. Its exercise has 4 points, and needs no engine.
#pragma once

#include "classroom/archive_writer.h"
#include "classroom/csv.h"
#include "support/program.h"

namespace gpulab::test {

/// The paths and the content of all that a folder holds.
inline std::string everyFileIn(const fs::path& folder) {
    std::map<std::string, std::string> files;
    for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
        files[file.lexically_relative(folder)] = fs::is_regular_file(file) ? readFile(file) : "";
    }
    std::string all;
    for (const auto& [path, bytes] : files) {
        all += path + "\n" + bytes;
    }
    return all;
}

inline std::string zip(const std::vector<ArchiveEntry>& entries) {
    return archiveOf(entries, ArchiveFormat::Zip);
}

class ClassLab : public Lab {
public:
    ClassLab() : right(read("kernel.cl")) {
        write("exercise.toml",
              "format = 1\ntitle = \"Copy\"\n[correctness]\npoints = 4\n[limits]\nseconds = 10\n");
        write("kernel.cl", kernel(""));
        fs::permissions(scratch(), fs::perms{0711}); // Where students run as another user.
    }

    /// A kernel that runs `statement` for each element `i`.
    static std::string kernel(const std::string& statement) {
        return "kernel void run(global const float* in, global float* out, global float* scratch, "
               "int n) {\n"
               "    const int i = get_global_id(0);\n    if (i < n) { " +
               statement + " }\n}\n";
    }

    /// Adds the exercise `second`, which is the same but for its title.
    void addSecond() const {
        fs::copy(exercise(), exercise() / "../second", fs::copy_options::recursive);
        edit("../second/exercise.toml", "Copy", "Second");
        write("../../course.toml",
              read("../../course.toml") + "\n[[exercise]]\npath = \"unit/second\"\n");
    }

    fs::path in() const { return scratch() / "handed in"; }
    fs::path out() const { return scratch() / "graded"; }
    fs::path solution() const { return course() / "solutions/unit/copy"; }
    void hand(const std::string& path, const std::string& text) const {
        writeFile(in() / path, text);
    }

    Words gradeWords(const Words& more = {}) const {
        Words words{"grade", in(), "--exercise", "copy", "--out", out()};
        words.insert(words.end(), more.begin(), more.end());
        return words;
    }

    /// Untimed, under the strongest protection that works here.
    Reply grade(Words more = {}) const {
        more.insert(more.end(), {"--untimed", "--protection", protection});
        return json(gradeWords(more));
    }

    /// The same for any words, in which paths are relative to scratch().
    Reply gradeWith(Words words) const {
        words.insert(words.begin(),
                     {"grade", "--course", course(), "--untimed", "--protection", protection});
        return json(words, scratch());
    }

    void put(const std::string& path, const std::string& text) const {
        writeFile(scratch() / path, text);
    }

    std::string output(const std::string& file) const { return readFile(out() / file); }

    /// A cell of grades.csv, or "no row".
    std::string graded(const std::string& name, const std::string& title) const {
        const Csv csv(output("grades.csv"), "grades.csv");
        for (std::size_t row = 1; row < csv.rows(); ++row) {
            if (csv.cell(row, 0) == name || csv.cell(row, 1) == name) {
                return csv.cell(row, csv.column({title.c_str()}).value());
            }
        }
        return "no row";
    }

    std::string right;
    std::string wrong = kernel("out[i] = -in[i];");
    std::string protection = canConfine("bubblewrap") ? "bubblewrap" : "none";
};

} // namespace gpulab::test
