// The judge's view of a problem: one case with its data and its reference.
#pragma once

#include <gpulab/problem.h>

namespace gpulab {
namespace detail {

struct JobAccess {
    using Array = Job::Array;
    static auto& scalars(auto& job) { return job.scalars_; }
    static const std::vector<Array>& arrays(const Job& job) { return job.arrays_; }
    static const Work& work(const Job& job) { return job.work_; }
    static void seed(Job& job, std::uint64_t seed, bool exact) {
        job.state_ = seed;
        job.exact_ = exact;
    }
    static void drawAtMost(Job& job, std::size_t bytes) { job.mostDrawnBytes_ = bytes; }
};

} // namespace detail

using JobArray = detail::JobAccess::Array;

enum class Draw : std::uint8_t {
    SmallIntegers,
    Reals,
    Sparing, ///< Reals, but large floating-point inputs stay blank. Nobody compares its outputs.
};

class Instance {
public:
    /// The data depends on the seed, the sizes and the draw, and on nothing else.
    /// @throws UsageError if the problem's own code fails.
    Instance(const Problem& problem, const Sizes& sizes, std::uint64_t seed, Draw draw,
             int variant = 0);

    const std::string& name() const { return name_; }
    const std::vector<detail::Scalar>& scalars() const { return detail::JobAccess::scalars(job_); }
    const std::vector<JobArray>& arrays() const { return detail::JobAccess::arrays(job_); }
    const Work& work() const { return detail::JobAccess::work(job_); }

    /// Of all the arrays.
    std::size_t bytes() const;

    /// For choosing samples that the student's code cannot foresee.
    std::uint64_t samplingSeed() const { return samplingSeed_; }

    // The references point into the arrays, which a move keeps in place.
    Instance(Instance&&) = default;
    Instance& operator=(Instance&&) = default;

private:
    std::string name_;
    Job job_;
    std::uint64_t samplingSeed_ = 0;
};

/// "33x17x40".
std::string caseName(const Sizes& sizes);

/// The reverse. It is empty unless all are positive whole numbers.
Sizes sizesNamed(const std::string& name);

/// @throws UsageError naming `file` and what the problem lacks.
void validate(const Problem& problem, const std::string& file, bool timed = true);

constexpr bool isReal(detail::ElementType type) {
    return type == detail::ElementType::Float || type == detail::ElementType::Double;
}

double elementAt(std::span<const std::byte> data, detail::ElementType type, std::size_t index);

} // namespace gpulab
