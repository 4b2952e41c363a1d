/// @file
/// What an instructor writes a problem with. A `problem.cpp` includes this and defines
/// defineProblem(). The judge alone loads it; a student's code never does.
#pragma once

#include <gpulab/detail/values.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdlib>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>

namespace gpulab {
namespace detail {
struct JobAccess;
}

/// The right value of one output element.
struct Expected {
    double value = 0;     ///< Computed in higher precision than the student's.
    double tolerance = 0; ///< The largest absolute error that honest arithmetic can make.
};

/// Adds terms in high precision, and knows how far a sum in `T` may stray, in any order of
/// summation and with one rounding in each term. Integers that `T` holds exactly may not stray.
template <typename T = float>
class Sum {
public:
    /// Adds one term.
    Sum& add(double term) {
        value_ += term;
        magnitude_ += std::abs(term);
        roundings_ += 1;
        whole_ = whole_ && std::abs(term) < 1e18 &&
                 term == static_cast<double>(static_cast<std::int64_t>(term));
        return *this;
    }

    /// The sum and its bound.
    operator Expected() const {
        // Epsilon is twice the unit roundoff, which also covers devices that round toward zero.
        const double epsilon = std::numeric_limits<T>::epsilon();
        const bool exact = whole_ && magnitude_ <= 2 / epsilon;
        return {static_cast<double>(value_), exact ? 0 : roundings_ * epsilon * magnitude_};
    }

private:
    std::conditional_t<std::is_same_v<T, double>, long double, double> value_ = 0;
    double magnitude_ = 0;
    double roundings_ = 0;
    bool whole_ = true;
};

/// What a job needs, however it is done. This places it on the roofline.
struct Work {
    double operations = 0; ///< A multiply-add is two. Zero for pure data movement.
    double bytes = 0;      ///< Each input read once and each output written once.
    bool integer = false;  ///< Whether the operations belong under the integer ceiling.
};

/// One value for each of Problem::sizes.
using Sizes = std::vector<int>;

/// One case with one draw of random data, which Problem::describe fills in.
class Job {
public:
    /// Returns one of the case's sizes. Each is also an `int` argument of the student's code.
    std::size_t size(const std::string& name) const {
        for (const detail::Scalar& scalar : scalars_) {
            if (scalar.name == name) {
                return static_cast<std::size_t>(scalar.value);
            }
        }
        throw std::invalid_argument("the problem has no size named '" + name + "'");
    }

    /// Gives the student's code a further scalar argument.
    template <typename T>
    void scalar(const std::string& name, T value) {
        scalars_.push_back({name, detail::elementTypeOf<T>(), static_cast<double>(value)});
    }

    /// Adds a row-major input array and returns it, to read or to change. It is filled with small
    /// non-zero integers if exact(), and else with reals between -1 and 1, or integers below 1000.
    /// The student's code must leave it as it is, unless `overwritable`. When only a few groups of
    /// a timed case are checked for safety, a floating-point array of over 1 MiB holds zeros.
    template <typename T>
    std::span<T> input(const std::string& name, std::vector<std::size_t> shape,
                       bool overwritable = false) {
        const auto role = overwritable ? detail::Role::OverwritableInput : detail::Role::Input;
        Array& array = arrays_.emplace_back();
        array.info = {name, detail::elementTypeOf<T>(), role, std::move(shape)};
        // Pages that are never written cost nothing.
        array.storage.reset(std::calloc(array.info.bytes() + 1, 1), std::free);
        if (!array.storage) {
            throw std::bad_alloc();
        }
        const std::span<T> values(static_cast<T*>(array.storage.get()), array.info.count());
        array.data = std::as_bytes(values);
        array.blank = std::is_floating_point_v<T> && array.info.bytes() > mostDrawnBytes_;
        if (!array.blank) {
            std::generate(values.begin(), values.end(), [this] { return randomElement<T>(); });
        }
        return values;
    }

    /// Adds an output array. `reference` gives the element at a row-major index; it is called after
    /// Problem::describe has returned, so it must capture by value.
    template <typename T>
    void output(const std::string& name, std::vector<std::size_t> shape,
                std::function<Expected(std::size_t)> reference) {
        arrays_.push_back(
            {{name, detail::elementTypeOf<T>(), detail::Role::Output, std::move(shape)},
             {},
             std::move(reference),
             nullptr});
    }

    /// Adds an output of `count` integers that may come in any order, as those of a queue do.
    /// `reference` gives each of them once, in any order too.
    template <std::integral T>
    void unorderedOutput(const std::string& name, std::size_t count,
                         std::function<Expected(std::size_t)> reference) {
        output<T>(name, {count}, std::move(reference));
        arrays_.back().unordered = true;
    }

    /// States what the job needs.
    void needs(const Work& work) { work_ = work; }

    /// Whether this draw is of small integers, whose sums are exact and show a single dropped term.
    bool exact() const { return exact_; }

    /// Returns 64 random bits. The same seed gives the same bits on every machine.
    std::uint64_t random() {
        std::uint64_t bits = state_ += 0x9E3779B97F4A7C15; // SplitMix64
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
        return bits ^ (bits >> 31);
    }

private:
    friend struct detail::JobAccess;

    /// @cond
    struct Array {
        detail::ArrayInfo info;
        std::span<const std::byte> data;
        std::function<Expected(std::size_t)> reference;
        std::shared_ptr<void> storage;
        bool blank = false; ///< Its values were not drawn.
        bool unordered = false;
    };
    /// @endcond

    template <typename T>
    T randomElement() {
        const std::uint64_t bits = random();
        if (!exact_ && std::is_floating_point_v<T>) {
            return static_cast<T>(static_cast<double>(static_cast<std::int64_t>(bits | 1)) *
                                  0x1p-63);
        }
        const int magnitude = 1 + static_cast<int>((bits >> 1) % (exact_ ? 9 : 999));
        return static_cast<T>(std::is_signed_v<T> && (bits & 1) != 0 ? -magnitude : magnitude);
    }

    std::vector<detail::Scalar> scalars_;
    std::vector<Array> arrays_;
    Work work_;
    std::uint64_t state_ = 0;
    bool exact_ = false;
    std::size_t mostDrawnBytes_ = SIZE_MAX;
};

/// One line of a Sweep.
struct Curve {
    std::string label;                            ///< For the key.
    std::vector<std::pair<double, Sizes>> points; ///< A number of bytes on the axis, and its case.
    /// Reaches `args.h` as the scalar `variant`, which is 0 in every check. With it, a lab can time
    /// code of its own beside the student's.
    int variant = 0;
};

/// A plot of bandwidth, for `gpulab show`.
struct Sweep {
    std::string title;         ///< Above the plot.
    std::string axis;          ///< What the bytes on the horizontal axis are.
    std::vector<Curve> curves; ///< Each is timed and verified.
};

/// One 2-D array of a run, drawn by `gpulab show`. That run's scalar `variant` is 1, so that
/// Problem::describe can make inputs that are worth looking at. An array of the shape
/// `{height, width, 3}` is drawn in red, green and blue: integers up to 255, and reals up to 1.
struct Picture {
    std::string title; ///< Above the picture.
    std::string array; ///< An input or an output.
    Sizes sizes;       ///< The case.
    bool heat = false; ///< Colours and a scale, instead of greys.
};

/// A task, its cases and its sequential reference.
struct Problem {
    /// The names of the sizes, such as `{"m", "n", "k"}`.
    std::vector<std::string> sizes;

    /// The cases of the `correctness` stage, from small to large.
    std::vector<Sizes> cases;

    /// The least case that shows good technique. It is rounded up to the student's whole tiles.
    Sizes countedCase;

    /// Cases for the `speed` stage, from small to large. The largest that runs quickly is timed.
    /// An exercise that is not timed needs none.
    std::vector<Sizes> timedCases;

    /// Declares a job's inputs, outputs and work. It must accept any positive sizes.
    std::function<void(Job&)> describe;

    /// Whether the result may pass through the host, as when it adds up the groups' partial sums.
    bool hostMayFinish = false;
    /// Whether the arrays are HostArray, which the student moves to the device and back. The result
    /// must then depend on what is read back.
    bool arraysOnHost = false;
    /// Further cases that `gpulab roofline` times and plots.
    std::vector<Sizes> tracedCases;
    /// What `gpulab show` draws.
    std::vector<Picture> pictures;
    /// A case whose commands it draws along the time axis, or empty.
    Sizes timelineCase;
    /// What it plots.
    std::vector<Sweep> sweeps;
    /// Further cases that `safety` runs whole, for a fault that small cases cannot show and that
    /// does no harm on a CPU, such as a list that overflows.
    std::vector<Sizes> safetyCases;
};

} // namespace gpulab

/// Each `problem.cpp` defines this.
gpulab::Problem defineProblem() asm("gpulabDefineProblem");
