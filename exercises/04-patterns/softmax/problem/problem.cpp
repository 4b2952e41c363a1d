#include <gpulab/problem.h>

#include <memory>

namespace {

/// The kinds of row, which take turns.
enum class RowKind : std::uint8_t { Small, High, Low, Peak, Zeros };
constexpr std::size_t rowKinds = 5;

/// The exponential of this overflows even a double.
constexpr float large = 1000;

/// Turns the drawn values into scores of the row's kind.
void shapeRow(gpulab::Job& job, std::span<float> scores, std::size_t row) {
    const auto kind = static_cast<RowKind>(row % rowKinds);
    const float shift = kind == RowKind::High ? large : kind == RowKind::Low ? -large : 0;
    const float spread = job.exact() ? 0.5F : 4;
    for (float& score : scores) {
        score = kind == RowKind::Zeros ? 0 : shift + spread * score;
    }
    // The peak shows a maximum that was taken of only a part of the row. The end is the part that
    // is most often left out.
    if (kind == RowKind::Peak) {
        scores[job.exact() ? scores.size() - 1 : job.random() % scores.size()] = large;
    }
}

/// What the elements of one row have in common.
struct RowSummary {
    std::size_t row = SIZE_MAX;
    double top = 0;
    double total = 0;
    double relativeTolerance = 0;
};

RowSummary summarize(std::span<const float> scores, std::size_t row) {
    RowSummary summary{.row = row, .top = std::ranges::max(scores)};
    double magnitude = 0;
    for (const double score : scores) {
        summary.total += std::exp(score - summary.top);
        magnitude = std::max(magnitude, std::abs(score));
    }
    // An absolute error in an exponent is a relative one in its weight. An answer may scale score
    // and top for exp2 before it subtracts them, so that error follows their size and not their
    // difference. The 64 is for exp itself, with room for native_exp. A weight and the total both
    // have these errors.
    const double ofWeight = 4 * magnitude + 64;
    // The total has a rounding for each term. But a row of zeros adds up ones, which is exact, so
    // there a single dropped term shows even in the longest row.
    const double ofSum = magnitude == 0 ? 0 : static_cast<double>(scores.size());
    summary.relativeTolerance = (2 * ofWeight + ofSum) * std::numeric_limits<float>::epsilon();
    return summary;
}

void describe(gpulab::Job& job) {
    const std::size_t rows = job.size("rows");
    const std::size_t cols = job.size("cols");
    const auto in = job.input<float>("in", {rows, cols});
    for (std::size_t row = 0; row < rows; ++row) {
        shapeRow(job, in.subspan(row * cols, cols), row);
    }

    const auto last = std::make_shared<RowSummary>();
    job.output<float>("out", {rows, cols}, [=](std::size_t i) {
        const std::size_t row = i / cols;
        if (last->row != row) {
            *last = summarize(in.subspan(row * cols, cols), row);
        }
        const double value = std::exp(in[i] - last->top) / last->total;
        // A device may give zero for anything below the least normal float.
        return gpulab::Expected{value, last->relativeTolerance * value +
                                           std::numeric_limits<float>::min()};
    });
    // For each element: a comparison, a subtraction, an exponential, an addition and a division.
    job.needs({.operations = 5.0 * rows * cols, .bytes = 8.0 * rows * cols});
}

} // namespace

gpulab::Problem defineProblem() {
    // The counted case has rows as long as the timed one's, so the trees weigh the same in both.
    return {.sizes = {"rows", "cols"},
            .cases = {{1, 1},
                      {1, 5},
                      {5, 3},
                      {37, 1},
                      {7, 33},
                      {5, 255},
                      {5, 256},
                      {6, 257},
                      {19, 1021},
                      {5, 8191},
                      {5, 8192}},
            .countedCase = {4, 8192},
            .timedCases = {{1024, 8192}},
            .describe = describe};
}
