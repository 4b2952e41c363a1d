// Opens pages in a headless Chromium that reaches no network.
#pragma once

#include "support/program.h"

namespace gpulab::test {

/// The text of the `<pre>` in a page of `folder`, once its scripts have run.
std::string writtenInBrowser(const fs::path& folder, const std::string& address);

/// Runs the commands of fixtures/browser/drive.js on pages in `folder`, and returns what they have
/// read, by its name. The test fails if a page throws or scrolls sideways.
std::map<std::string, std::string> driveBrowser(const fs::path& folder,
                                                const std::vector<Words>& commands);

} // namespace gpulab::test
