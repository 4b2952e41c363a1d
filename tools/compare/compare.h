// Holds a run's arrays against the sequential reference.
#pragma once

#include "compare/patterns.h"
#include "problem/instance.h"
#include "protocol/protocol.h"

namespace gpulab {

/// With Sampled, a slow reference is computed for a random element of every short stretch. Every
/// element must still be written, and finite.
enum class Coverage : std::uint8_t { Whole, Sampled };

struct Comparison {
    std::vector<Finding> findings;
    std::string pattern;
};

/// How each element of an output compares with the reference. It is empty if all are right.
std::vector<Mark> marksOf(const Instance& instance, const JobArray& output,
                          std::span<const std::byte> got);

Comparison compare(const Instance& instance, const std::vector<protocol::ArrayState>& states,
                   const std::vector<std::vector<std::byte>>& arrays, Coverage coverage);

} // namespace gpulab
