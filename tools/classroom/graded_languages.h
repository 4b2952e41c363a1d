// A student may hand in an answer in either language, or in both. This says which are judged, and
// which counts.
#pragma once

#include "classroom/term.h"

namespace gpulab {

/// Those that these files of an exercise are in.
std::set<Language> languagesOf(const FileHashes& files);

/// Those of the files that are in one language.
FileHashes filesOfLanguage(Language language, FileHashes files);

/// What is left of `picked` in the languages that `record` has starters for. Work in another is a
/// doubt, or a problem if there is no other work.
PickedFiles inOfferedLanguages(PickedFiles picked, const TermExercise& record);

/// The student's files, and the starter's copies of the others in the same languages.
FileHashes filesToJudge(const PickedFiles& picked, const TermExercise& record);

/// The result that earns more. If one is unfinished and might yet, it is that one, so that the mark
/// is held. Where nothing tells them apart, it is `first`.
Result betterOf(Result first, Result second);

} // namespace gpulab
