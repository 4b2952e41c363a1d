// Tells a student's own work from what the course gave them, and which exercise it is for.
#pragma once

#include "course/course.h"

namespace gpulab {

/// "<id>/<name>" and the handedOutHash() of a text that this file has had.
using StarterVersions = std::set<std::pair<std::string, std::string>>;

class Starters {
public:
    /// `former` are the versions that earlier runs have seen.
    Starters(const Course& course, StarterVersions former);

    /// The former versions and today's.
    const StarterVersions& versions() const { return versions_; }
    bool isToday(const std::string& id, const std::string& name, const std::string& hash) const;

    /// The versions that git has of an exercise's files. There are none without git.
    const StarterVersions& committed(const Exercise& exercise);

    /// The share of the words in a starter's code that `text` has too.
    double similarity(const std::string& text, const std::string& id,
                      const std::string& name) const;

    /// Another exercise whose file of that name `text` is much more like.
    std::optional<std::string> closerExercise(const std::string& text, const std::string& id,
                                              const std::string& name) const;

private:
    using Words = std::set<std::string>;

    StarterVersions versions_, today_;
    std::map<std::string, StarterVersions> committed_;
    std::map<std::string, std::map<std::string, Words>> words_; ///< By name, and then by id.
};

/// Whether the files are those of a shipped solution, but for comments and spacing.
bool equalsASolution(const Exercise& exercise, const std::map<std::string, std::string>& files);

} // namespace gpulab
