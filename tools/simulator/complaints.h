// Oclgrind's own messages. Most repeat what the checkers find; a few are findings, which are put
// into the kit's words so that no LLVM text reaches a student.
#pragma once

#include "simulator/launch.h"

namespace gpulab::simulator {

class Complaints {
public:
    /// `where` is the line being run, if a work-item is running.
    void add(std::string_view message, const std::optional<SourceLocation>& where,
             const std::string& who);

    const std::vector<Finding>& findings() const { return findings_; }
    const std::string& failure() const { return failure_; }
    std::size_t count() const { return count_; }

private:
    std::vector<Finding> findings_;
    std::string failure_;
    std::size_t count_ = 0;
};

} // namespace gpulab::simulator
