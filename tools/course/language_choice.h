// Which language a student is working in, where an exercise is offered in two.
#pragma once

#include "course/course.h"

namespace gpulab {

/// What a folder holds of an exercise in one language.
enum class Edits : std::uint8_t {
    NoFiles,
    None,    ///< Its files are the starters.
    Unknown, ///< A TODO is left in them, and there is no starter to compare them with.
    Some,
};

/// `exercise` is the view in one language. In its own folder, where the student's file has taken
/// the starter's place, the starter is known from the handout's record, or else from git. Without a
/// record, files that have lost their last TODO are edited whatever git says.
Edits editsIn(const Exercise& exercise, const fs::path& folder);

/// Those of the offered languages whose files in `folder` have been edited.
std::vector<Language> editedLanguages(const Exercise& exercise, const fs::path& folder);

/// The exercise in that language. One that has no kernels is the same in both.
/// @throws UsageError if it is not offered in it.
Exercise inLanguage(const Exercise& exercise, Language language);

/// The exercise in the language that is edited in `folder`, or else in the first that has files
/// there. @throws UsageError if both are edited, or if the files are of one that is not offered.
Exercise inLanguageOfFiles(const Exercise& exercise, const fs::path& folder);

} // namespace gpulab
