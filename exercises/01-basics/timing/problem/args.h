#pragma once

#include <gpulab/exercise.h>

#include <numeric>

/// In seconds.
struct Times {
    double setup = 0;    ///< By a timer: getting the kernel and the buffer.
    double wall = 0;     ///< By a timer: from the upload until the download has arrived.
    double transfer = 0; ///< By events: the upload and the download together.
    double kernel = 0;   ///< By events: all the launches together.
};

/// Uploads `in`, launches `increment` that many times, and downloads the result into `out`.
Times timedRun(gpulab::Resources& resources, std::span<const float> in, std::span<float> out,
               int launches);

struct Args : gpulab::Arguments {
    gpulab::HostArray<const float> in = named("in");
    gpulab::HostArray<float> out = named("out");
    int launches = named("launches");
};

/// Holds the times against the kit's own record of the events, and a timer around the whole call.
inline void solve(gpulab::Resources& resources, const Args& args) {
    jc::Timer timer;
    timer.start();
    const Times times = timedRun(resources, args.in, args.out, args.launches);
    const double whole = std::chrono::duration<double>(timer.elapsed()).count();

    const auto text = [](double seconds) { return std::to_string(1e3 * seconds) + " ms"; };
    const auto require = [](bool kept, const std::string& otherwise) {
        if (!kept) {
            throw gpulab::Objection(otherwise);
        }
    };
    const auto requireSum = [&](const std::string& name, double given,
                                const std::vector<double>& each) {
        const double sum = std::accumulate(each.begin(), each.end(), 0.0);
        require(std::abs(given - sum) <= 0.01 * sum + 1e-8,
                "times." + name + " is " + text(given) +
                    ", but from start to end those commands' events add up to " + text(sum));
    };
    const gpulab::DeviceTimes truth = gpulab::deviceTimes();
    requireSum("kernel", times.kernel, truth.kernels);
    requireSum("transfer", times.transfer, truth.transfers);
    require(times.setup >= 0 && times.wall >= 0.5 * (times.kernel + times.transfer),
            "times.wall is " + text(times.wall) + ", but the device alone was busy for " +
                text(times.kernel + times.transfer));
    require(times.setup > 0, "times.setup is zero. Timer::elapsed() counts nanoseconds");
    require(times.setup + times.wall <= whole, "times.setup and times.wall add up to " +
                                                   text(times.setup + times.wall) +
                                                   ", but the whole call took " + text(whole));

    if (args.launches == 1000) {
        std::cout << "1000 launches: set-up " << text(times.setup) << ", wall " << text(times.wall)
                  << ", transfers " << text(times.transfer) << ", kernels " << text(times.kernel)
                  << '\n';
    }
}
