#include "args.h"

// out[i] is the sum of weights[j + radius] * in[i + j] for j from -radius to radius, with zeros
// outside `in`.
//
// TODO: write the kernel `filter(in, weights, out, n)`, as a template over the type and the radius
// (about 16 lines).

template <typename T>
Filter<T> filterFor(int radius) {
    // TODO: the instance for T and this radius, if it is from 1 to maxRadius (about 6 lines).
    return nullptr;
}

template <typename T>
void applyFilter(Filter<T> kernel, const Signal<T>& signal, int n) {
    // TODO: launch a thread for each element (about 3 lines).
}

long callsToPayOff(double compileSeconds, double genericSeconds, double specializedSeconds) {
    // TODO: 2 lines.
    return 0;
}
