#pragma once

#include <gpulab/exercise.h>

/// `in` and `out` hold 8 floats for each of `vectors`, and are on the device already.
struct Args : gpulab::Arguments {
    gpulab::Buffer<const float> in = named("in");
    gpulab::Buffer<float> out = named("out");
    float a = named("a");
    float b = named("b");
    int vectors = named("vectors");
    int rounds = named("rounds");

    // What the predictions are held against.
    double ridge = named("ridge");
    int ridgeRounds = named("ridgeRounds");
    int peak = named("peak");
    int bandwidth = named("bandwidth");
    double attainable = named("attainable");
};

/// The ridge of the lab sheet's device, in operations for each byte.
extern const double predictedRidge;

/// The fewest rounds at which the kernel is compute-bound on that device.
extern const int predictedRounds;

/// The most that the kernel can reach with that many rounds, on a device with these ceilings.
double attainableGflops(int rounds, double peakGflops, double bandwidthGBs);

#ifdef __CUDACC__
/// Launches the work. The kit waits for it. Each Buffer<T> is a plain T* here.
void launchSweep(const Args& args);

inline void solve(const Args& args) {
    // It says which way a prediction is off, and not what is right.
    const auto check = [](const char* name, double predicted, double right) {
        if (!(fabs(predicted - right) <= 0.01 * right)) {
            char message[100];
            std::snprintf(message, sizeof message, "%s is too %s", name,
                          predicted < right ? "low" : "high");
            throw gpulab::Objection(message);
        }
    };
    check("predictedRidge", predictedRidge, args.ridge);
    check("predictedRounds", predictedRounds, args.ridgeRounds);
    char call[60];
    std::snprintf(call, sizeof call, "attainableGflops(%d, %d, %d)", args.rounds, args.peak,
                  args.bandwidth);
    check(call, attainableGflops(args.rounds, args.peak, args.bandwidth), args.attainable);
    launchSweep(args);
}
#else
/// Enqueues the work. The kit waits for it.
void enqueueSweep(gpulab::Resources& resources, const Args& args);

inline void solve(gpulab::Resources& resources, const Args& args) {
    // It says which way a prediction is off, and not what is right.
    const auto check = [](const std::string& name, double predicted, double right) {
        if (!(std::abs(predicted - right) <= 0.01 * right)) {
            throw gpulab::Objection(name + " is too " + (predicted < right ? "low" : "high"));
        }
    };
    check("predictedRidge", predictedRidge, args.ridge);
    check("predictedRounds", predictedRounds, args.ridgeRounds);
    check("attainableGflops(" + std::to_string(args.rounds) + ", " + std::to_string(args.peak) +
              ", " + std::to_string(args.bandwidth) + ")",
          attainableGflops(args.rounds, args.peak, args.bandwidth), args.attainable);
    enqueueSweep(resources, args);
}
#endif
