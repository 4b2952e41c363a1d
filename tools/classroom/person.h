// A student as one source names them, and the forms in which names are compared.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpulab {

/// What a person's `id` is.
enum class Numbering : std::uint8_t {
    None,   ///< There is none: the name is a folder's, and may be any word for the student.
    Canvas, ///< The user's number, which holds for the whole course.
    Moodle, ///< A participant's number, which holds for one assignment; or a group's.
    School, ///< A login or a student number, as Blackboard and Gradescope give.
};

struct Person {
    std::string name, id, email;
    Numbering numbering = Numbering::None;
    std::vector<std::string> aliases; ///< A gradebook's logins and student numbers.
    std::vector<std::string> groups;  ///< The cells of a worksheet that may name their group.
};

/// The same for every case and Unicode form of a text, and without space at its ends.
std::string caseFolded(const std::string& text);

/// The folded words of a name, given name first: "Doe, Jane" is "jane doe".
std::string comparableName(const std::string& name);

/// The words of a name without their accents, sorted.
std::vector<std::string> sortedWords(const std::string& name);

/// Only the letters and digits, without accents: Canvas calls "Doe, Jane" "doejane".
std::string lettersAndDigits(const std::string& text);

} // namespace gpulab
