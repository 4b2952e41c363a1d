#include "bench/bench.h"
#include "roofline/measure.h"

#include <cmath>

namespace gpulab::bench {

void benchCeilings(const Kit& kit) {
    Resources resources;
    RoofMeter meter(resources, kit.data("kernels"));
    const unsigned threads = usableCores();
    const std::vector<double> rates =
        inTurn(3, {[&] { return meter.peak().rate; }, [&] { return nativeGflops(threads); },
                   [&] { return meter.mainMemory().rate; },
                   [&] { return nativeTriadGBs(threads, meter.streamBytes()); }});
    printRatio("compute ceiling / native FMA loop", rates[0], rates[1], "GFLOP/s", {0.9, 1.05});
    printRatio("memory ceiling / native triad", rates[2], rates[3], "GB/s", {0.9, INFINITY});
}

} // namespace gpulab::bench
