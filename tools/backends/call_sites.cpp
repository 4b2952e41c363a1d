#include "backends/call_sites.h"

#include <fmt/format.h>

#include <sstream>

namespace gpulab {

std::optional<Command> addr2lineCommand(const fs::path& program,
                                        const std::vector<std::uint64_t>& stack) {
    if (stack.empty() || stack[0] == 0 || findProgram("addr2line").empty()) {
        return std::nullopt;
    }
    Command command{.arguments = {"addr2line", "--inlines", "-e", program}};
    for (const std::uint64_t address : stack) {
        if (address != 0) {
            command.arguments.push_back(fmt::format("{:x}", address - 1)); // Inside the call.
        }
    }
    return command;
}

std::vector<SourceLocation> placesInAddr2lineOutput(const std::string& output) {
    std::vector<SourceLocation> places;
    std::istringstream rows(output);
    for (std::string row; std::getline(rows, row);) {
        if (const std::size_t colon = row.rfind(':'); colon != row.npos) {
            const long line = std::strtol(row.c_str() + colon + 1, nullptr, 10);
            places.push_back({row.substr(0, colon), static_cast<int>(line)});
        }
    }
    return places;
}

} // namespace gpulab
