// A kernel program as plain data: what a driver sends to the engine, and what it learns in return.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpulab {

/// A file that `#include` finds by name, as clCompileProgram passes them.
struct NamedHeader {
    std::string name, text;

    void fields(auto& visit) { visit(name, text); }
};

/// One translation unit.
struct SourceUnit {
    std::string text;
    std::string options; ///< As given to clBuildProgram.
    std::string folder;  ///< Where relative paths start. Empty for the engine's working folder.
    std::vector<NamedHeader> headers;

    void fields(auto& visit) { visit(text, options, folder, headers); }
};

enum class MemorySpace : std::uint8_t { Private, Global, Constant, Local };

enum class ParameterKind : std::uint8_t { Value, Global, Constant, Local, Image, Sampler };

struct KernelParameter {
    ParameterKind kind = ParameterKind::Value;
    std::string name;
    std::string type;        ///< Such as "float*", "Settings" or "image2d_t". In CUDA, "*" or "".
    std::string qualifiers;  ///< Those of "const restrict volatile" that it has.
    std::string access;      ///< "read_only", "write_only", "read_write" or "none".
    std::uint32_t bytes = 0; ///< Of a Value, which every parameter is in CUDA.

    void fields(auto& visit) { visit(kind, name, type, qualifiers, access, bytes); }
};

struct KernelSignature {
    std::string name;
    std::vector<KernelParameter> parameters;
    std::vector<std::uint64_t> requiredGroup; ///< Three sizes, or none.
    std::string attributes;                   ///< For CL_KERNEL_ATTRIBUTES.
    std::uint64_t localBytes = 0;             ///< Of the arrays that the kernel declares.
    std::uint64_t privateBytes = 0;           ///< Of one work-item's arrays and structs.
    std::string symbol;                       ///< What a launch calls it. In OpenCL, its name.
    std::uint64_t largestGroup = 0;           ///< By __launch_bounds__. 0 if it has none.
    std::uint64_t leastGroups = 0;            ///< Likewise, for one multiprocessor.
    bool worksWithHost = false; ///< Whether it has an atomic or a fence for the whole system.

    void fields(auto& visit) {
        visit(name, parameters, requiredGroup, attributes, localBytes, privateBytes, symbol,
              largestGroup, leastGroups, worksWithHost);
    }
};

enum class BuildStatus : std::uint8_t { Built, BadOptions, Failed };

struct BuildReport {
    BuildStatus status = BuildStatus::Failed;
    std::string log;
    std::vector<KernelSignature> kernels;

    void fields(auto& visit) { visit(status, log, kernels); }
};

/// How the pixels of an image lie in its buffer. The first three have OpenCL's own values.
struct ImageLayout {
    std::uint32_t type = 0, channelOrder = 0, channelType = 0;
    std::uint64_t width = 1, height = 1, depth = 1, layers = 1;
    std::uint64_t rowPitch = 0, slicePitch = 0; ///< In bytes. A layer of an array is a slice.

    void fields(auto& visit) {
        visit(type, channelOrder, channelType, width, height, depth, layers, rowPitch, slicePitch);
    }
};

/// Three sizes or indices. Dimensions that are not used have size 1 and index 0.
struct Size3 {
    std::uint64_t x = 0, y = 0, z = 0;

    std::uint64_t operator[](std::size_t d) const { return d == 0 ? x : d == 1 ? y : z; }
    std::uint64_t volume() const { return x * y * z; }
    void fields(auto& visit) { visit(x, y, z); }
};

struct Grid {
    std::uint32_t dimensions = 1;
    Size3 groups{1, 1, 1}, groupSize{1, 1, 1}, offset;

    // In CUDA only.
    std::uint64_t dynamicLocalBytes = 0; ///< For the arrays that are `extern __shared__`.
    bool cooperative = false;            ///< Whether all groups are promised to run at once.

    void fields(auto& visit) {
        visit(dimensions, groups, groupSize, offset, dynamicLocalBytes, cooperative);
    }
};

/// The order in which groups, warps and lanes take their turns.
enum class Schedule : std::uint8_t { Forward, Backward };

/// How much of the groups' steps is recorded.
struct TracePolicy {
    std::uint32_t weight = 0; ///< Of one trace, by TraceStep::weight(). With 0 there are none.
    /// If not 0, recording ends when a case's work-items have run so many straight runs of code.
    std::uint64_t legs = 0;

    void fields(auto& visit) { visit(weight, legs); }
};

/// How the engine runs kernels.
struct LaunchPolicy {
    Schedule schedule = Schedule::Forward;
    bool interleave = true;         ///< Whether a work-item gives way to the others at each atomic.
    bool count = false;             ///< Whether to make a Profile.
    std::uint32_t sampleGroups = 0; ///< If not 0, a launch runs at most so many of its groups.
    /// Whether two groups run at a time, as far as their next atomics or barriers in turn. Nothing
    /// is checked or counted then: only the outputs tell.
    bool pairGroups = false;
    bool checks = true; ///< If not, the engine only stands in for a device.
    /// A step is one instruction of unoptimised code. 0 is no limit.
    std::uint64_t stepsPerGroup = 0, stepsInAll = 0;
    /// For the model's samples of one launch, and of all. Without the first, nothing is predicted.
    std::uint64_t stepsPerPrediction = 0, stepsOfPredictions = 0;
    TracePolicy trace;

    /// How many of a launch's groups run.
    std::uint64_t groupsToRun(std::uint64_t groups) const {
        return sampleGroups != 0 && sampleGroups < groups ? sampleGroups : groups;
    }

    void fields(auto& visit) {
        visit(schedule, interleave, count, sampleGroups, pairGroups, checks, stepsPerGroup,
              stepsInAll, stepsPerPrediction, stepsOfPredictions, trace);
    }
};

} // namespace gpulab
