// What one student, or one team, handed in.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gpulab {

struct Person {
    std::string name, id, email;
};

struct HandedFile {
    std::string path;             ///< As the student named it, with its folders.
    std::filesystem::path stored; ///< Where its content lies. Empty if it is of no interest.
    std::string objection;        ///< Why the whole handin is refused.
    std::int64_t attempt = 0;     ///< Of two files with one name, the greater counts.
    std::int64_t modified = 0;
};

struct Handin {
    std::string key; ///< Names its folders. It is the same on every run.
    std::vector<Person> people;
    std::vector<HandedFile> files;
    bool markedLate = false;
    std::optional<std::int64_t> time; ///< By the platform's own clock.
    std::vector<std::string> notes;
};

} // namespace gpulab
