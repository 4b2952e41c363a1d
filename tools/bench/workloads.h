// The inputs, results and launches of the kernels in workloads.cl and workloads.cu.
#pragma once

#include <array>
#include <cstdint>
#include <random>
#include <vector>

namespace gpulab::workloads {

constexpr std::size_t groupSize = 256;

template <typename In, typename Out>
struct Workload {
    std::vector<In> input;
    std::vector<Out> expected;
    std::size_t size = 0;
    std::array<std::size_t, 2> workItems{}, group{groupSize, 1};
};

/// Whole numbers, so that sums of floats are exact.
template <typename T>
std::vector<T> numbersBelow(unsigned limit, std::size_t count) {
    std::minstd_rand random(1);
    std::vector<T> numbers(count);
    for (T& number : numbers) {
        number = static_cast<T>(random() % limit);
    }
    return numbers;
}

inline Workload<float, float> matmul(std::size_t scale) {
    const std::size_t n = 192, rows = n * scale;
    const std::vector<float> in = numbersBelow<float>(8, (n + rows) * n);
    std::vector<float> c(rows * n);
    for (std::size_t row = 0; row < rows; ++row) {
        for (std::size_t k = 0; k < n; ++k) {
            for (std::size_t col = 0; col < n; ++col) {
                c[row * n + col] += in[(n + row) * n + k] * in[k * n + col];
            }
        }
    }
    return {in, c, n, {n, rows}, {16, 16}};
}

inline Workload<float, float> sum(std::size_t scale) {
    const std::vector<float> in = numbersBelow<float>(100, scale << 19);
    std::vector<float> sums(in.size() / groupSize);
    for (std::size_t i = 0; i < in.size(); ++i) {
        sums[i / groupSize] += in[i];
    }
    return {in, sums, in.size(), {in.size(), 1}};
}

inline Workload<std::uint8_t, std::uint32_t> histogram(std::size_t scale) {
    const std::vector<std::uint8_t> in = numbersBelow<std::uint8_t>(256, scale << 21);
    std::vector<std::uint32_t> counts(256);
    for (const std::uint8_t value : in) {
        ++counts[value];
    }
    return {in, counts, in.size(), {in.size() / 32, 1}};
}

inline Workload<std::uint32_t, std::uint32_t> branches(std::size_t scale) {
    const std::vector<std::uint32_t> in = numbersBelow<std::uint32_t>(100'000, scale << 16);
    std::vector<std::uint32_t> steps(in.size());
    for (std::size_t i = 0; i < in.size(); ++i) {
        for (std::uint64_t x = in[i]; x > 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) {
            ++steps[i];
        }
    }
    return {in, steps, in.size(), {in.size(), 1}};
}

} // namespace gpulab::workloads
