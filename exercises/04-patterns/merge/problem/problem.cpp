#include <gpulab/problem.h>

#include <memory>

// A case's second size. The lab sheet has the same list.
enum Layout : std::uint8_t { Even = 1, ShortA, ShortB, LowA, LowB, Patchy, PatchyMirrored };

// The judge makes up sizes of its own for the engine. Those get the mirror image of the counted
// case, so that `safety` sees each input run out first.
static Layout layoutOf(std::size_t size) {
    return static_cast<Layout>(std::min<std::size_t>(size, PatchyMirrored));
}

static std::size_t lengthOfA(Layout layout, std::size_t total) {
    const std::size_t percent = layout == ShortA ? 1 : layout == ShortB ? 99 : 45;
    return std::clamp<std::size_t>(total * percent / 100, 1, total - 1);
}

// Deals the places of a sorted sequence to the inputs: m to `a`, and the rest to `b`.
static std::string deal(gpulab::Job& job, Layout layout, std::size_t total, std::size_t m) {
    std::string owners(total, 'b');
    for (std::size_t k = 0, left = m; k < total; ++k) {
        if (job.random() % (total - k) < left) {
            owners[k] = 'a';
            --left;
        }
    }
    if (layout >= LowA) {
        const char first = layout == LowA || layout == Patchy ? 'a' : 'b';
        const std::span apart = std::span(owners).subspan(layout >= Patchy ? total / 2 : 0);
        std::ranges::partition(apart, [=](char owner) { return owner == first; });
    }
    return owners;
}

// Spreads the places over all of `int`. The first and last few get its limits, because students pad
// with those.
static int wideKey(std::size_t place, std::size_t total) {
    using Limits = std::numeric_limits<int>;
    const double share = static_cast<double>(place) / static_cast<double>(total - 1);
    return static_cast<int>(
        std::clamp<double>((share - 0.5) * 4.4e9, Limits::min(), Limits::max()));
}

static std::vector<int> stableOrder(std::span<const int> a, std::span<const int> b) {
    std::vector<int> origins;
    for (std::size_t i = 0, j = 0; i < a.size() || j < b.size();) {
        const bool takesA = j == b.size() || (i < a.size() && a[i] <= b[j]);
        origins.push_back(static_cast<int>(takesA ? i++ : a.size() + j++));
    }
    return origins;
}

static void describe(gpulab::Job& job) {
    const std::size_t total = std::max<std::size_t>(job.size("total"), 2);
    const Layout layout = layoutOf(job.size("layout"));
    const std::size_t m = lengthOfA(layout, total);
    job.scalar("m", static_cast<int>(m));
    job.scalar("n", static_cast<int>(total - m));
    const auto a = job.input<int>("a", {m});
    const auto b = job.input<int>("b", {total - m});

    const std::string owners = deal(job, layout, total, m);
    int key = 0;
    for (std::size_t k = 0, i = 0, j = 0; k < total; ++k) {
        const bool repeats = job.random() % 3 == 0 || (layout >= Patchy && k < total / 4);
        if (k == 0 || !repeats) {
            // The first draw has small keys, which are easy to read when it fails.
            key = job.exact() ? static_cast<int>(k) : wideKey(k, total);
        }
        (owners[k] == 'a' ? a[i++] : b[j++]) = key;
    }

    const auto order = std::make_shared<std::vector<int>>();
    const auto originOf = [=](std::size_t k) -> std::size_t {
        if (order->empty()) {
            *order = stableOrder(a, b);
        }
        return (*order)[k];
    };
    job.output<int>("merged", {total}, [=](std::size_t k) {
        const std::size_t origin = originOf(k);
        return gpulab::Expected{static_cast<double>(origin < m ? a[origin] : b[origin - m])};
    });
    job.output<int>("origins", {total}, [=](std::size_t k) {
        return gpulab::Expected{static_cast<double>(originOf(k))};
    });
    // One operation puts one key in its place.
    job.needs({.operations = 1.0 * total, .bytes = 12.0 * total, .integer = true});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"total", "layout"},
            .cases = {{2, Even},
                      {13, Even},
                      {31, Patchy},
                      {61, ShortA},
                      {97, ShortB},
                      {1791, LowA},
                      {1792, Even},
                      {1793, LowB},
                      {4099, ShortA},
                      {8192, ShortB},
                      {20011, PatchyMirrored},
                      {70001, Patchy}}, // More than 16 bits can count.
            .countedCase = {16384, Patchy},
            .timedCases = {{1 << 22, Even}},
            .describe = describe};
}
