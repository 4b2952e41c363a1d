// A device's ceilings, and where a piece of work stands under them.
#pragma once

#include "gpu/gpus.h"

#include <cstdint>
#include <string>
#include <vector>

namespace gpulab {

enum class CeilingKind : std::uint8_t { Compute, Bandwidth };

struct Ceiling {
    std::string id; ///< One of the names below, or "cache-1", "cache-2" and so on.
    std::string label;
    CeilingKind kind = CeilingKind::Compute;
    double rate = 0;    ///< 10^9 operations or bytes a second.
    std::string method; ///< Which shape of kernel reached it, or who stated it.

    void fields(auto& visit) { visit(id, label, kind, rate, method); }
};

namespace ceilings {
constexpr const char* fp32 = "fp32-fma";
constexpr const char* fp32NoFma = "fp32";
constexpr const char* int32 = "int32";
constexpr const char* fp64 = "fp64-fma";
constexpr const char* memory = "memory";
constexpr const char* local = "local";
constexpr const char* transfer = "transfer";
} // namespace ceilings

struct Roof {
    std::string name;
    std::string driver;            ///< Empty if the roof is stated, not measured.
    std::vector<Ceiling> ceilings; ///< Always has `fp32` and `memory`.
    std::vector<std::string> notes;

    const Ceiling* find(const std::string& id) const;
    double peak() const;      ///< GFLOP/s.
    double bandwidth() const; ///< GB/s.
    double ridge() const { return peak() / bandwidth(); }

    void fields(auto& visit) { visit(name, driver, ceilings, notes); }
};

/// @throws UsageError unless both rates are positive and finite.
Roof statedRoof(const std::string& name, double peakGflops, double bandwidthGBs);

/// A multiply-add on every core in every cycle.
double peakFromCores(double cores, double clockGigahertz);

/// The roof that follows from the maker's figures, with the model's lesser ceilings.
Roof nominalRoof(const Gpu& gpu);

/// A piece of work. `seconds` is 0 if it has no time on the roof's device.
struct Point {
    std::string label;
    double operations = 0, bytes = 0, seconds = 0;
    bool integer = false;
    double trafficBytes = 0; ///< Of global memory that the kernels ask for; 0 if unknown.
    /// Set if `seconds` is the model's, and then what limits it. Empty for a measurement.
    std::string limiter;

    bool isPredicted() const { return !limiter.empty(); }

    /// What its mark stands at: its own traffic where that is known, and else the job's least.
    double shownBytes() const { return trafficBytes > 0 ? trafficBytes : bytes; }
};

struct Placement {
    double intensity = 0;
    double computeSeconds = 0, memorySeconds = 0, leastSeconds = 0;
    double attainable = 0; ///< 10^9 operations a second.
    bool computeBound = false;
    double rate = 0, gigabytesPerSecond = 0, fraction = 0; ///< 0 if it was not timed.
    std::string note;                                      ///< Explains a point above the roof.
};

Placement place(const Point& point, const Roof& roof);

/// The ceiling that a point's mark lies under if it is not the roof: that of a cache, which lets it
/// stand above the roof's slope, or that of integers. Null if the roof is all that it needs.
const Ceiling* ceilingThatExplains(const Point& point, const Roof& roof);

/// One size of a sweep over working sets.
struct SweepPoint {
    double bytes, rate;
};

/// Finds the plateaus of a sweep that lie clearly above main memory. Each is returned as its
/// largest size and its best rate, the fastest first.
std::vector<SweepPoint> cacheLevels(const std::vector<SweepPoint>& sweep, double memoryRate);

} // namespace gpulab
