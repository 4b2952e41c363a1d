// The source with its counts, as the rows of a page's table.
#pragma once

#include "report/json_document.h"
#include "result/trace.h"

namespace gpulab {

/// Each file in which a kernel ran. Of a long one, only the lines near those that ran are listed.
/// `trace` may be null.
Json listingsOf(const std::map<std::string, std::string>& sources, const Profile& profile,
                const Prediction& prediction, const GroupTrace* trace);

} // namespace gpulab
