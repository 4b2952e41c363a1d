// Gives file names to the kernel sources of a program that runs by itself, which come as bare text.
#pragma once

#include "protocol/engine_control.h"

namespace gpulab::engine {

/// Puts a #line directive ahead of `unit`'s text, and adds the text to `sources` if it is new. The
/// name is that of a .cl file in the unit's folder with the same text, or else "program-N.cl".
void nameSource(SourceUnit& unit, std::vector<protocol::control::SourceText>& sources);

} // namespace gpulab::engine
