// What a student gets back.
#pragma once

#include "backends/kit.h"
#include "classroom/records.h"

namespace gpulab {

/// Only what the student may see is shown.
std::string feedbackPage(const Kit& kit, const Course& course, const Store& store,
                         const Record& record, const std::vector<TermExercise>& exercises);

/// What several students will read must have nothing that is for one of them.
enum class Shown : std::uint8_t { All, WorkOnly };

/// The feedback for one exercise, with no name in it.
std::string exercisePage(const Kit& kit, const Course& course, const Store& store,
                         const TermExercise& exercise, const ExerciseMark& mark, Shown shown);
std::string exerciseText(const TermExercise& exercise, const ExerciseMark& mark, Shown shown);

/// A few sentences for the student, about a mark that is not held.
std::string markSummary(const TermExercise& exercise, const ExerciseMark& mark);

enum class Reader : std::uint8_t { Instructor, Student };

/// The mark's result as JSON, whose `score` is the mark if it is `final`.
std::string markJson(const ExerciseMark& mark, const TermExercise& exercise, Reader reader);

} // namespace gpulab
