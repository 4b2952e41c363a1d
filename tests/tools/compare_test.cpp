#include "compare/compare.h"
#include "problem/poison.h"
#include "support/test.h"

#include <numeric>
#include <random>

using namespace gpulab;

namespace {

/// The copy of a matrix.
const Problem copy{.sizes = {"rows", "cols"}, .describe = [](Job& job) {
                       const auto in = job.input<float>("in", {job.size("rows"), job.size("cols")});
                       job.output<float>("out", {job.size("rows"), job.size("cols")},
                                         [=](std::size_t i) { return Expected{in[i]}; });
                       job.needs({.operations = 1e9, .bytes = 1});
                   }};

float poison(std::size_t which, bool quiet) {
    return std::bit_cast<float>(
        static_cast<std::uint32_t>(poisonBits(detail::ElementType::Float, which, quiet)));
}

/// `make` gets the right values and an index, and gives the student's element.
Comparison compareWith(const Sizes& sizes, const auto& make, Coverage coverage = Coverage::Whole) {
    const Instance instance(copy, sizes, 5, Draw::Reals);
    const auto* right = reinterpret_cast<const float*>(instance.arrays()[0].data.data());
    std::vector<std::byte> out(instance.arrays()[1].info.bytes());
    for (std::size_t i = 0; i < out.size() / 4; ++i) {
        const float value = make(right, i);
        std::memcpy(&out[4 * i], &value, 4);
    }
    return compare(instance, {{}, {.sent = true}}, {{}, out}, coverage);
}

float pairwise(std::span<const float> terms) {
    const std::size_t half = terms.size() / 2;
    return half == 0 ? terms[0] : pairwise(terms.first(half)) + pairwise(terms.subspan(half));
}

} // namespace

TEST_CASE("problem: any honest order of summation is within the bound, at any length") {
    std::mt19937 random(1);
    for (const std::size_t count : {1, 2, 3, 17, 2048, 100000}) {
        for (const float low : {-1.0F, 0.0F}) {
            std::uniform_real_distribution<float> draw(low, 1);
            std::vector<float> terms;
            Sum sum;
            float fused = 0;
            for (std::size_t i = 0; i < count; ++i) {
                const float a = draw(random);
                const float b = draw(random);
                sum.add(double{a} * b);
                terms.push_back(a * b);
                fused = std::fma(a, b, fused);
            }
            const Expected expected = sum;
            const float tree = pairwise(terms);
            std::sort(terms.begin(), terms.end());
            for (const float value :
                 {fused, tree, std::accumulate(terms.begin(), terms.end(), 0.0F),
                  std::accumulate(terms.rbegin(), terms.rend(), 0.0F)}) {
                CHECK(std::abs(value - expected.value) <= expected.tolerance);
            }
        }
    }
}

TEST_CASE("problem: sums of small integers are exact, while a float holds them") {
    CHECK(Expected(Sum().add(3).add(-81)).tolerance == 0);
    CHECK(Expected(Sum().add(1 << 24).add(1)).tolerance > 0);
    CHECK(Expected(Sum<double>().add(1 << 24).add(1)).tolerance == 0);
    const Instance instance(copy, {50, 50}, 9, Draw::SmallIntegers);
    for (std::size_t i = 0; i < 2500; ++i) {
        const double value = std::abs(instance.arrays()[1].reference(i).value);
        REQUIRE((value >= 1 && value <= 9 && value == std::floor(value)));
    }
}

TEST_CASE("compare: zeros fail even where the bound is wider than the value") {
    const Problem loose{
        .sizes = {"n"}, .describe = [](Job& job) {
            job.output<float>("sum", {1}, [](std::size_t) { return Expected{5, 100}; });
            job.needs({.bytes = 4});
        }};
    const Instance instance(loose, {1}, 1, Draw::Reals);
    CHECK(compare(instance, {{.sent = true}}, {std::vector<std::byte>(4)}, Coverage::Whole)
              .findings.size() == 1);
}

TEST_CASE("compare: patterns are named") {
    using Right = const float*;
    const auto pattern = [](const auto& make) { return compareWith({33, 40}, make).pattern; };
    CHECK(compareWith({33, 40}, [](Right r, std::size_t i) { return r[i]; }).findings.empty());
    CHECK_CONTAINS(pattern([](Right r, std::size_t i) {
                       return i < 1280 ? r[i] : poison(outputPoison, false);
                   }),
                   "from element 1280");
    CHECK_CONTAINS(pattern([](Right r, std::size_t i) { return r[i % 33 * 40 + i / 33]; }),
                   "transposed");
    CHECK_CONTAINS(
        pattern([](Right r, std::size_t i) { return i / 40 < 16 && i % 40 < 16 ? r[i] : 7; }),
        "only the first tile, of 16x16");
    CHECK_CONTAINS(pattern([](Right r, std::size_t i) { return i % 40 < 32 ? r[i] : 7; }),
                   "33 rows and 32 columns");
    CHECK_CONTAINS(pattern([](Right, std::size_t) { return poison(outputPoison, true); }),
                   "adds to the output");
    CHECK_CONTAINS(pattern([](Right, std::size_t) { return poison(guardPoison(0), true); }),
                   "outside `in`");
    CHECK(pattern([](Right r, std::size_t i) { return i % 7 == 6 ? 7 : r[i]; }).empty());

    const Finding finding = compareWith({2, 3}, [](Right r, std::size_t i) {
                                return i == 5 ? NAN : r[i];
                            }).findings.at(0);
    CHECK_CONTAINS(finding.detail, "out[1][2] is nan");
    CHECK_CONTAINS(finding.detail, "\n...\n..#\n");
}

TEST_CASE("compare: sampling finds a wrong tile, and any element that is not written") {
    const auto found = [](const auto& make) {
        return compareWith({256, 256}, make, Coverage::Sampled).findings.size();
    };
    CHECK(found([](const float* r, std::size_t i) { return r[i]; }) == 0);
    CHECK(found([](const float* r, std::size_t i) {
              return i / 256 / 16 == 3 && i % 256 / 16 == 5 ? 7 : r[i];
          }) == 1);
    CHECK(found([](const float* r, std::size_t i) {
              return i == 12345 ? poison(outputPoison, false) : r[i];
          }) == 1);
}

namespace {

Comparison compareQueue(const std::vector<int>& expected, std::vector<int> got) {
    const Problem queue{.sizes = {"n"}, .describe = [&](Job& job) {
                            job.unorderedOutput<int>("next", expected.size(), [&](std::size_t i) {
                                return Expected{1.0 * expected[i]};
                            });
                            job.needs({.bytes = 1});
                        }};
    const auto bytes = std::as_bytes(std::span(got));
    return compare(Instance(queue, {1}, 5, Draw::Reals), {{.sent = true}},
                   {{bytes.begin(), bytes.end()}}, Coverage::Whole);
}

} // namespace

TEST_CASE("compare: an unordered output passes in every order, and fails with any value changed") {
    std::mt19937 random(3);
    for (int round = 0; round < 200; ++round) {
        std::vector<int> expected(1 + random() % 40);
        std::ranges::generate(expected, [&] { return static_cast<int>(random() % 30) - 5; });
        std::vector<int> got = expected;
        std::ranges::shuffle(got, random);
        CHECK(compareQueue(expected, got).findings.empty());
        got[random() % got.size()] += 1 + static_cast<int>(random() % 3);
        CHECK(compareQueue(expected, got).findings.at(0).kind == FindingKind::WrongResult);
    }
}

TEST_CASE("compare: an unordered output's finding names the values") {
    const auto unset = static_cast<int>(poisonBits(detail::ElementType::Int, outputPoison));
    const Finding wrong = compareQueue({4, 7, 9, 12}, {12, unset, 3, 12}).findings.at(0);
    CHECK_CONTAINS(wrong.message, "lacks 3 of its 4 values");
    CHECK_CONTAINS(wrong.message, "1 element is never written");
    CHECK(wrong.detail == "missing: 4, 7, 9\nthere too often: 12\nshould not be there: 3\n");
    CHECK(compareQueue({4, 7}, {7, unset}).findings.at(0).kind == FindingKind::OutputNotWritten);
}

TEST_CASE("compare: two large integers that differ do not look alike") {
    const Problem one{.sizes = {"n"}, .describe = [](Job& job) {
                          job.output<int>("out", {1},
                                          [](std::size_t) { return Expected{2000000001}; });
                          job.needs({.bytes = 1});
                      }};
    const int got = 2000000002;
    const auto bytes = std::as_bytes(std::span(&got, 1));
    CHECK_CONTAINS(compare(Instance(one, {1}, 5, Draw::Reals), {{.sent = true}},
                           {{bytes.begin(), bytes.end()}}, Coverage::Whole)
                       .findings.at(0)
                       .detail,
                   "is 2000000002, but should be 2000000001");
}
