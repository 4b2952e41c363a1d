// What one student, or one team, has in a download.
#pragma once

#include "classroom/dates.h"
#include "classroom/person.h"

namespace gpulab {

enum class Layout : std::uint8_t { Canvas, Moodle, Gradescope, Blackboard, Folders, Single };

struct SubmittedFile {
    /// As the student named it, with its folders and archives. An empty folder's ends in '/'.
    std::string path;
    std::string text;        ///< The hash of its text in Texts, if it is of a kind that is read.
    std::size_t size = 0;    ///< Of that text.
    std::string skipReason;  ///< Why it was not read, although it may hold work.
    std::int64_t upload = 0; ///< Canvas's number for the attachment. A later one has a greater.
    bool markedLate = false;
    std::string
        downloadedAs; ///< The platform's name for it, or for the folder or archive it is in.
};

/// Whose a handin is, as far as the download tells. Students says who that is.
struct Sender {
    std::string key; ///< Safe as a folder's name, and the same on every run.
    std::vector<Person> people;
    std::vector<Person> readings; ///< All that the name could mean, if it is not clear.
};

struct Handin {
    Sender sender;
    std::vector<SubmittedFile> files;
    bool markedLate = false;
    DateTime time;
    std::vector<std::string> notes;
};

} // namespace gpulab
