// What common/launch and common/jit cost.
#include "bench/bench.h"
#include "bench/sum_algo.h"

#include <gpulab/jit.h>
#include <gpulab/launch.h>

#include <sys/wait.h>
#include <unistd.h>

namespace gpulab::bench {

void benchLaunch(const Kit& kit) {
    constexpr int launches = 2000;
    Resources resources;
    using Words = Buffer<const cl_uint>;
    const auto kernel = [&] {
        return resources.kernel(kit.data("kernels/memory.cl"), "sweep",
                                "-D VECTOR=uint -D GROUP=1");
    };
    const KernelRef<void(Words, Buffer<cl_uint>, int, cl_uint)> checked(kernel());
    cl::Kernel raw = kernel();
    const auto data = resources.allocate<cl_uint>(8);
    const auto out = resources.allocate<cl_uint>(1);
    // The queue is held shut meanwhile, so that the host's cost alone is timed.
    const auto microseconds = [&](const std::function<void()>& launch) {
        return [&, launch] {
            cl::UserEvent gate(resources.context());
            const std::vector<cl::Event> closed{gate};
            resources.queue().enqueueBarrierWithWaitList(&closed);
            const double seconds = secondsOf([&] {
                for (int i = 0; i < launches; ++i) {
                    launch();
                }
            });
            gate.setStatus(CL_COMPLETE);
            resources.queue().finish();
            return seconds / launches * 1e6;
        };
    };
    const std::vector<double> cost =
        inTurn(31, {microseconds([&] { launchKernel(resources, 1, 1, checked, data, out, 1, 7); }),
                    microseconds([&] {
                        raw.setArg(0, data);
                        raw.setArg(1, out);
                        raw.setArg(2, 1);
                        raw.setArg(3, 7U);
                        resources.queue().enqueueNDRangeKernel(raw, cl::NullRange, 1, 1);
                    })});
    printRatio("launchKernel / setArg and enqueue", cost[0], cost[1], "us", {0, 1.1});
}

void benchJit() {
    ProgressReporter reporter;
    const auto make = [&](const fs::path& cache, const char* argument) {
        std::shared_ptr<SumAlgo> algo;
        if (!DynamicLoader({.cacheFolder = cache})
                 .compile({.name = "Sum",
                           .baseClass = "SumAlgo",
                           .templateClass = "SumAlgoT",
                           .templateArguments = {argument},
                           .includes = {sumAlgoHeader},
                           .namespaces = {"gpulab::bench"}},
                          algo, reporter)) {
            throw std::runtime_error("the algorithm did not compile");
        }
        return algo;
    };
    std::optional<ScratchFolder> cache;
    // Each in a child, so that nothing is loaded already.
    const auto milliseconds = [&] {
        const fs::path note = cache->path() / "milliseconds";
        if (const pid_t child = fork(); child == 0) {
            writeFile(note, std::to_string(
                                1e3 * secondsOf([&] { make(cache->path(), "ValuesOf<short>"); })));
            _exit(0);
        } else {
            waitpid(child, nullptr, 0);
        }
        return std::stod(readFile(note));
    };
    const auto fromNothing = [&] {
        cache.emplace();
        return milliseconds();
    };
    const std::vector<double> cost = inTurn(9, {fromNothing, milliseconds});
    printRatio("jit: a hit from disk / a compile", cost[1], cost[0], "ms", {0, 0.02});

    ValuesOf<short> values;
    values.data.assign(1 << 22, 3);
    const auto timeOf = [&](const char* argument) {
        return [&, algo = make(cache->path(), argument)] {
            long total = 0;
            const double seconds = secondsOf([&] { total = algo->sum(values); });
            return total == 3L << 22 ? 1e3 * seconds : throw std::runtime_error("a sum is wrong");
        };
    };
    const std::vector<double> loop = inTurn(9, {timeOf("ValuesOf<short>"), timeOf("Values")});
    printRatio("jit: specialised loop / virtual calls", loop[0], loop[1], "ms", {0, 1});
}

} // namespace gpulab::bench
