#include <gpulab/problem.h>

#include <array>
#include <complex>
#include <numbers>

namespace {

constexpr std::size_t stages = 9;
constexpr std::size_t length = 1 << stages;

/// Returns exp(-2 pi i power / length).
std::complex<double> rootOfUnity(std::size_t power) {
    static const auto roots = [] {
        std::array<std::complex<double>, length> table;
        for (std::size_t i = 0; i < length; ++i) {
            table[i] = std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(i) / length);
        }
        return table;
    }();
    return roots[power % length];
}

/// The real or the imaginary part of one frequency, straight from the definition.
gpulab::Expected transformed(std::span<const float> signal, std::size_t frequency, bool imaginary) {
    double value = 0;
    double magnitude = 0;
    for (std::size_t t = 0; t < length; ++t) {
        const double re = signal[2 * t];
        const double im = signal[2 * t + 1];
        const std::complex<double> root = rootOfUnity(frequency * t);
        value +=
            imaginary ? re * root.imag() + im * root.real() : re * root.real() - im * root.imag();
        magnitude += std::abs(re) + std::abs(im);
    }
    // A term meets at most one twiddle in each stage. With room for the fast sines and cosines,
    // each may be off by 2^-17, which also covers the stage's roundings. A sum in any other order
    // has at most a rounding for each term. Together that is about a sixth of a typical term.
    const double ofTwiddles = stages * 0x1p-17;
    const double ofSum = length * std::numeric_limits<float>::epsilon();
    return {value, (ofTwiddles + ofSum) * magnitude};
}

void describe(gpulab::Job& job) {
    const std::size_t batch = job.size("batch");
    const auto in = job.input<float>("in", {batch, 2 * length});
    // The transform of a single 1 at time 1 is the roots of unity, which are easy to check by eye.
    std::ranges::fill(in.first(2 * length), 0.0F);
    in[2] = 1;

    job.output<float>("out", {batch, 2 * length}, [=](std::size_t i) {
        const std::size_t signal = i / 2 / length;
        return transformed(in.subspan(signal * 2 * length, 2 * length), i / 2 % length, i % 2 == 1);
    });
    // The usual count: a butterfly is a complex product and two complex sums, 10 operations.
    job.needs({.operations = 5.0 * length * stages * batch, .bytes = 16.0 * length * batch});
}

} // namespace

gpulab::Problem defineProblem() {
    // The length is fixed, since it must be a power of two and the judge may choose any sizes.
    return {.sizes = {"batch"},
            .cases = {{1}, {2}, {3}, {4}, {5}, {7}, {8}, {17}},
            .countedCase = {4},
            .timedCases = {{2048}},
            .describe = describe};
}
