// A profile beside its source, and pictures of its worst requests.
#pragma once

#include "course/submission.h"
#include "report/gnuplot.h"
#include "report/text.h"
#include "result/prediction.h"

namespace gpulab {

/// Such as "64 atomics, 62 collide". Empty if there are none.
std::string atomicsText(const Counts& counts);

/// The counts beside each file that has some, with each line's share of the predicted time, and
/// then their totals.
std::string countsText(const Profile& profile, const Prediction& prediction,
                       const Submission& sources, const Style& style);

std::string profileText(const Profile& profile, const Result& result, const Submission& submission,
                        const Style& style);

/// Which lane touched which sector or bank, in the worst global and the worst local request. Of a
/// memory whose requests are all ideal, it says only that.
std::string requestsText(const Profile& profile, std::size_t shownRows = 8);

/// The same, with all rows. @throws MachineError if gnuplot is missing or fails.
std::string requestsPicture(const Profile& profile, PictureFormat format);

} // namespace gpulab
