// Which command takes which options.
#pragma once

#include "cli/commands.h"

namespace gpulab {

using CommandFunction = int (*)(const Invocation&);

/// Fills in `options`. Returns null if there is nothing more to do. @throws UsageError
CommandFunction parseCommandLine(int argc, char** argv, Options& options);

struct OptionHelp {
    std::string name; ///< It begins with `--`, unless it is given by its position.
    std::string description;
    bool takesValue = false;
    std::vector<std::string> choices;
};

struct CommandHelp {
    std::string name, description;
    std::vector<OptionHelp> options;
};

/// The program itself, and then its commands.
std::vector<CommandHelp> describeCommands();

} // namespace gpulab
