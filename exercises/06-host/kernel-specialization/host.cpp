#include "args.h"

template <typename T>
Filter<T> filterFor(gpulab::Resources& resources, int radius) {
    // TODO: build kernel.cl for T, which is float or int, and this radius, once (about 8 lines).
    throw gpulab::Objection("filterFor() is not written yet");
}

template <typename T>
void applyFilter(gpulab::Resources& resources, const Filter<T>& filter, const Signal<T>& signal) {
    // TODO: launch a work-item for each element (about 3 lines).
}

long callsToPayOff(double compileSeconds, double genericSeconds, double specializedSeconds) {
    // TODO: 2 lines.
    return 0;
}
