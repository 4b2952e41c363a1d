// The part of the kit that goes into a handout: its source and its manual, less the instructor's.
#pragma once

#include "classroom/file_tree.h"

namespace gpulab {

/// A handout has this file if it has the kit's source.
constexpr const char* quickstartScript = "tools/quickstart";

/// What builds the students' commands, a dev container, and the manual's pages for students.
/// Without `source`, only the first few of those pages. A page that one of `sheets` names is
/// always among them. @throws MachineError
FileTree studentKit(const Kit& kit, bool source, const FileTree& sheets);

/// All that the handout in `folder` has of the kit, as it is.
FileTree kitInHandout(const fs::path& folder);

} // namespace gpulab
