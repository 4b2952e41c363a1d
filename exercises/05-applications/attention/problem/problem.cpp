#include <gpulab/problem.h>

#include <array>
#include <memory>

constexpr std::size_t d = 16;
using Row = std::array<gpulab::Expected, d>;

// Gives the rows of q four kinds of scores in turn: small, all near 160, all near -160, and
// hundreds apart. Every key begins with about 8, so a query's first element shifts all its scores.
static void shapeScores(std::span<float> q, std::span<float> k, float largestDrawn) {
    for (std::size_t i = 0; i < k.size(); ++i) {
        k[i] = i % d == 0 ? 8 + k[i] / largestDrawn / 32 : k[i] / largestDrawn;
    }
    for (std::size_t i = 0; i < q.size(); ++i) {
        constexpr std::array<float, 4> shift{0, 80, -80, 0};
        constexpr std::array<float, 4> spread{2, 2, 2, 300};
        const std::size_t kind = i / d % 4;
        q[i] /= largestDrawn;
        q[i] = i % d == 0 ? q[i] + shift[kind] : q[i] * spread[kind];
    }
}

static Row attend(std::span<const float> query, std::span<const float> k,
                  std::span<const float> v) {
    std::vector<double> scores(k.size() / d);
    double magnitude = 0;
    for (std::size_t j = 0; j < scores.size(); ++j) {
        double size = 0;
        for (std::size_t c = 0; c < d; ++c) {
            const double term = static_cast<double>(query[c]) * k[j * d + c] / std::sqrt(d);
            scores[j] += term;
            size += std::abs(term);
        }
        magnitude = std::max(magnitude, size);
    }
    const double top = std::ranges::max(scores);
    double total = 0;
    for (double& score : scores) {
        score = std::exp(score - top);
        total += score;
    }
    // An absolute error in a score is a relative one in its weight. To that come exp itself, with
    // room for native_exp, and a rounding for each key. Numerator and denominator both have them.
    const double epsilon = std::numeric_limits<float>::epsilon();
    const double relative = 2 * epsilon * ((d + 4) * magnitude + 128 + scores.size());
    Row row;
    for (std::size_t i = 0; i < v.size(); ++i) {
        const double term = scores[i / d] / total * v[i];
        row[i % d].value += term;
        row[i % d].tolerance += relative * std::abs(term);
    }
    return row;
}

static void describe(gpulab::Job& job) {
    const std::size_t queries = job.size("queries");
    const std::size_t keys = job.size("keys");
    const auto q = job.input<float>("q", {queries, d});
    const auto k = job.input<float>("k", {keys, d});
    const auto v = job.input<float>("v", {keys, d});
    shapeScores(q, k, job.exact() ? 9 : 1);

    const auto last = std::make_shared<std::pair<std::size_t, Row>>(queries, Row{});
    job.output<float>("out", {queries, d}, [=](std::size_t i) {
        if (last->first != i / d) {
            *last = {i / d, attend(q.subspan(i / d * d, d), k, v)};
        }
        return last->second[i % d];
    });
    // The two matrix products. The softmax is not counted.
    job.needs({.operations = 4.0 * d * queries * keys, .bytes = 8.0 * d * (queries + keys)});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"queries", "keys"},
            .cases = {{1, 1},
                      {1, 5},
                      {4, 3},
                      {37, 1},
                      {7, 31},
                      {64, 32},
                      {63, 33},
                      {65, 64},
                      {128, 128},
                      {257, 97},
                      {5, 4099},
                      {521, 1031}},
            .countedCase = {128, 1024},
            .timedCases = {{1024, 1024}, {2048, 2048}, {4096, 4096}},
            .describe = describe};
}
