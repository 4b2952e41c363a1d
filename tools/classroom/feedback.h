// What a student gets back.
#pragma once

#include "backends/kit.h"
#include "classroom/records.h"

namespace gpulab {

/// Only what the student may see is shown.
std::string feedbackPage(const Kit& kit, const Course& course, const Store& store,
                         const Record& record, const std::vector<TermExercise>& exercises);

enum class Reader : std::uint8_t { Instructor, Student };

/// The mark's result as JSON, whose `score` is the mark if it is `final`.
std::string markJson(const ExerciseMark& mark, const TermExercise& exercise, Reader reader);

} // namespace gpulab
