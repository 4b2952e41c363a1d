// A profile beside its source, and pictures of its worst requests.
#pragma once

#include "course/submission.h"
#include "report/text.h"
#include "result/prediction.h"

namespace gpulab {

/// The counts beside each file that has some, with each line's share of the predicted time, and
/// then their totals.
std::string countsText(const Profile& profile, const Prediction& prediction,
                       const Submission& sources, const Style& style);

std::string profileText(const Profile& profile, const Result& result, const Submission& submission,
                        const Style& style);

/// Which lane touched which sector or bank, in the worst global and the worst local request.
std::string requestsText(const Profile& profile);

/// `page` is the template, with {width}, {height} and {body} to fill in.
std::string requestsSvg(const Profile& profile, const std::string& page);

} // namespace gpulab
