// Picks an exercise's files out of what a student handed in.
#pragma once

#include "classroom/contents.h"

namespace gpulab {

/// A reason to think that the wrong files were judged. It holds the mark for review, unless the
/// files earn full marks.
struct Doubt {
    std::string text;
    bool onlyIfZero = false; ///< It holds the mark only if that is 0.
};

struct PickedFiles {
    enum class State : std::uint8_t {
        Complete,  ///< There is work to judge.
        Unclear,   ///< There is work, but it cannot be read or told apart.
        Untouched, ///< There is only the starter, which is judged.
        Missing,   ///< There are files, but none for this exercise.
        Nothing,   ///< Nothing was handed in for it.
    };
    State state = State::Complete;
    /// The student's own, by their right names. The course gives the others. They may be of both
    /// languages, and of one that the course does not offer.
    FileHashes files;
    std::vector<std::string> problems; ///< Why it cannot be judged.
    std::vector<std::string> notes;    ///< The student sees these too.
    std::vector<Doubt> doubts;
    std::set<std::string> ambiguous; ///< Names for which there are several files.
    std::string meantFor;            ///< Another exercise that it seems to be for.

    bool hasWork() const { return state <= State::Unclear; }
    bool canBeJudged() const { return state == State::Complete || state == State::Untouched; }
};

/// Picks the files of each language that has work in it. `graded` are all the exercises that the
/// download is graded for.
PickedFiles pickFiles(const Contents& contents, const Exercise& exercise,
                      const std::vector<Exercise>& graded, const Starters& starters);

} // namespace gpulab
