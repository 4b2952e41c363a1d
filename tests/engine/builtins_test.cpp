// The built-ins that the engine adds to libclc or mends, run in kernels.
#include "engine/on_engine.h"

#include <fmt/format.h>

#include <bit>
#include <climits>
#include <cmath>
#include <numeric>
#include <random>

namespace gpulab::test {
namespace {

template <typename T>
constexpr const char* kernelTypeName = std::is_same_v<T, float>     ? "float"
                                       : std::is_same_v<T, double>  ? "double"
                                       : std::is_same_v<T, cl_long> ? "long"
                                                                    : "int";

/// Element i of the result comes from x = in[i], y = in[i + 4] and z = in[i + 8], wrapping round.
template <typename Out, typename In>
std::vector<Out> applied(const std::string& expression, const std::vector<In>& in) {
    const std::string source = fmt::format(
        "#define In {0}\n#define In4 {0}4\n#define Out {1}\n#define EXPRESSION {2}\n{3}",
        kernelTypeName<In>, kernelTypeName<Out>, expression, engineFixture("apply.cl"));
    return KernelRunner().run<Out>(source, in, in.size(), in.size() / 4, in.size() / 4);
}

/// The ends of the type, and then values spread over [low, high].
template <typename T>
std::vector<T> realsBetween(double low, double high) {
    using Limits = std::numeric_limits<T>;
    std::vector<T> values{0,
                          Limits::denorm_min(),
                          -Limits::min() / 3,
                          Limits::infinity(),
                          Limits::max(),
                          -Limits::infinity(),
                          Limits::quiet_NaN(),
                          -2};
    std::mt19937 random(1);
    while (values.size() < 1024) {
        values.push_back(static_cast<T>(low + (high - low) * std::ldexp(random(), -32)));
    }
    return values;
}

template <typename T>
void checkReals(const std::string& expression, const std::vector<T>& in, long double ulps,
                long double (*exact)(long double)) {
    using Limits = std::numeric_limits<T>;
    const std::vector<T> out = applied<T>(expression, in);
    for (std::size_t i = 0; i < in.size(); ++i) {
        const long double wanted = exact(in[i]);
        const long double ulp =
            std::max<long double>(std::fabs(wanted) * Limits::epsilon(), Limits::denorm_min());
        CAPTURE(expression, in[i], out[i], wanted);
        REQUIRE((out[i] == static_cast<T>(wanted) || (std::isnan(out[i]) && std::isnan(wanted)) ||
                 (std::isfinite(wanted) && std::fabs(out[i] - wanted) <= ulps * ulp)));
    }
}

std::vector<cl_long> awkwardLongs() {
    const cl_long ends[] = {0, LONG_MAX, LONG_MIN, 1L << 32, -(1L << 31), 1L << 62};
    std::mt19937 random(1);
    std::vector<cl_long> values;
    while (values.size() < 1024) {
        const cl_ulong end = ends[random() % std::size(ends)];
        values.push_back(static_cast<cl_long>(end + random() % 5 - 2));
    }
    return values;
}

std::vector<cl_long> expectedOfLane(std::span<const int> warp, std::size_t lane) {
    const auto before = warp.first(lane);
    cl_ulong odd = 0;
    for (std::size_t i = 0; i < warp.size(); ++i) {
        odd |= static_cast<cl_ulong>(warp[i] & 1) << i;
    }
    const cl_ulong below = (1UL << lane) - 1;
    return {std::accumulate(warp.begin(), warp.end(), 0),
            std::ranges::max(warp),
            std::accumulate(before.begin(), before.end(), warp[lane]),
            before.empty() ? LONG_MAX : std::ranges::min(before),
            warp[3],
            warp.back(),
            warp[lane ^ 1],
            warp[lane >= 2 ? lane - 2 : lane],
            warp[lane + 2 < warp.size() ? lane + 2 : lane],
            std::ranges::max(warp) > 90,
            std::ranges::min(warp) > -95,
            static_cast<cl_long>(odd),
            std::popcount(odd & below),
            std::countr_zero(odd),
            static_cast<cl_long>(below),
            (warp[lane] & 1) != 0 ? warp[std::countr_zero(odd)] : 0};
}

} // namespace

TEST_CASE("built-ins: mended math functions are as accurate as OpenCL asks") {
    if (!isOnEngine()) {
        return rerunOnEngine();
    }
    checkReals("tgamma(x)", realsBetween<double>(-190, 180), 16, tgammal);
    checkReals("tgamma(x)", realsBetween<double>(-13, 13), 16, tgammal);
    checkReals("tgamma(x)", realsBetween<float>(-45, 40), 1, tgammal);
    checkReals("exp(x)", realsBetween<float>(-110, 90), 1, expl);
    checkReals("ldexp(x, -140)", realsBetween<float>(-9, 9), 0,
               [](long double x) { return std::ldexp(x, -140); });
    checkReals("ldexp(x, (int4)-1070)", realsBetween<double>(-9, 9), 0,
               [](long double x) { return std::ldexp(x, -1070); });
    checkReals("ldexp(x, INT_MAX)", realsBetween<double>(-9, 9), 0,
               [](long double x) { return std::ldexp(x, INT_MAX); });
    checkReals("smoothstep(0.0, 4.0, x)", std::vector<double>{-1, 1, 2, 5}, 0, [](long double x) {
        const long double t = std::clamp(x / 4, 0.0L, 1.0L);
        return t * t * (3 - 2 * t);
    });
}

TEST_CASE("built-ins: 64-bit integers saturate and convert at the ends of their range") {
    if (!isOnEngine()) {
        return rerunOnEngine();
    }
    __extension__ using Wide = __int128;
    const auto saturated = [](Wide x) {
        return static_cast<cl_long>(std::clamp<Wide>(x, LONG_MIN, LONG_MAX));
    };
    const std::vector<cl_long> in = awkwardLongs();
    const auto madSat = applied<cl_long>("mad_sat(x, y, z)", in);
    const auto madHi = applied<cl_long>("mad_hi(x, y, z >> 2)", in);
    const auto subSat = applied<cl_long>("sub_sat(x, y)", in);
    const auto towardZero = applied<float>("convert_float4_rtz(x)", in);
    const auto down = applied<double>("convert_double4_rtn(x)", in);
    for (std::size_t i = 0; i < in.size(); ++i) {
        const cl_long x = in[i], y = in[(i + 4) % in.size()], z = in[(i + 8) % in.size()];
        CAPTURE(x, y, z);
        REQUIRE(madSat[i] == saturated(Wide{x} * y + z));
        REQUIRE(madHi[i] == saturated((Wide{x} * y >> 64) + (z >> 2)));
        REQUIRE(subSat[i] == saturated(Wide{x} - y));
        const long double exact = x;
        REQUIRE(std::fabs(towardZero[i]) <= std::fabs(exact));
        REQUIRE(std::nextafter(std::fabs(towardZero[i]), HUGE_VALF) > std::fabs(exact));
        REQUIRE((down[i] <= exact && std::nextafter(down[i], HUGE_VAL) > exact));
    }
    CHECK(applied<int>("convert_int4_sat(x)", std::vector<float>{NAN, 3e9F, -3e9F, -1.5F}) ==
          std::vector{0, INT_MAX, INT_MIN, -1});
}

TEST_CASE("built-ins: a double is rounded to a half once and in the direction asked") {
    if (!isOnEngine()) {
        return rerunOnEngine();
    }
    const float next = 1 + 0x1p-10F, tiny = 0x1p-24F, largest = 65504, infinity = HUGE_VALF;
    const std::vector<double> in{
        1 + 0x1p-11, 1 + 0x1p-11 + 0x1p-40, -1e-30, 1.5 * tiny, 65520, -1e300, HUGE_VAL,
        2 - 0x1p-20};
    // clang-format off
    const std::vector<float> expected{
        // nearest  toward zero     up          down
        1,          1,              next,       1,
        next,       1,              next,       1,
        0,          0,              0,          -tiny,
        2 * tiny,   tiny,           2 * tiny,   tiny,
        infinity,   largest,        infinity,   largest,
        -infinity,  -largest,       -largest,   -infinity,
        infinity,   infinity,       infinity,   infinity,
        2,          2 - 0x1p-10F,   2,          2 - 0x1p-10F};
    // clang-format on
    CHECK(KernelRunner().run<float>(engineFixture("halves.cl"), in, 32, 8, 8) == expected);
}

TEST_CASE("built-ins: 64-bit atomics work in local and global memory") {
    if (!isOnEngine()) {
        return rerunOnEngine();
    }
    const cl_long big = 1L << 40;
    const std::vector<cl_long> in{big, -3 * big, 5, -1};
    CHECK(KernelRunner().run<cl_long>(engineFixture("long_atomics.cl"), in, 5, 4, 4) ==
          std::vector<cl_long>{4 - 2 * big, -1, big ^ -3 * big ^ 5 ^ -1, -3 * big, 4});
}

TEST_CASE("built-ins: sub-groups are warps and the last of a group may be short") {
    if (!isOnEngine()) {
        rerunOnEngine("a100", "32");
        return rerunOnEngine("mi100", "64");
    }
    constexpr std::size_t group = 86, results = 16;
    const std::size_t width = std::stoul(noteFromOutside());
    std::mt19937 random(1);
    std::vector<int> in(2 * group);
    std::ranges::generate(in, [&] { return static_cast<int>(random() % 200) - 100; });
    const std::vector<cl_long> out = KernelRunner().run<cl_long>(
        engineFixture("sub_groups.cl"), in, in.size() * results, in.size(), group);
    for (std::size_t i = 0; i < in.size(); ++i) {
        const std::size_t lane = i % group % width, warpStart = i % group - lane;
        const std::span<const int> warp(&in[i - lane], std::min(width, group - warpStart));
        CAPTURE(i);
        const auto first = out.begin() + static_cast<std::ptrdiff_t>(i * results);
        REQUIRE(std::vector(first, first + results) == expectedOfLane(warp, lane));
    }
}

} // namespace gpulab::test
