// What a handin holds, sorted by what it could be to one exercise.
#pragma once

#include "classroom/handin.h"
#include "classroom/starters.h"
#include "classroom/texts.h"

namespace gpulab {

struct Source {
    std::string path, hash, text;
    std::string name; ///< The exercise's file that it could stand for, or "".
    std::int64_t upload = 0;
    bool rightlyNamed = false;
    bool inOwnFolder = false; ///< A folder or an archive above it is named after the exercise.
    bool untouched = false;   ///< It is the starter, as that is or as it was.
    bool byHistory = false;   ///< Only git's history says so.
    bool replaced = false;    ///< A later upload has its name.
    bool markedLate = false;
};

struct Contents {
    std::vector<Source> sources;     ///< Other exercises' count as untouched, and have no name.
    std::set<std::string> elsewhere; ///< The other exercises that it has work for.
    std::vector<std::string> unread; ///< Why files that may hold work were not read.
    std::vector<std::string> paths;  ///< Of all its files, but for the course's own.
    std::string packedVersion;       ///< The course's, if `gpulab pack` wrote it.
    bool namesStarters = false;      ///< Whether it says what was handed out.
};

Contents contentsOf(const Handin& handin, const Exercise& exercise, const Course& course,
                    Starters& starters, const Texts& texts);

} // namespace gpulab
