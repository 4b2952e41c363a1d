// The task is one level and not a whole search, because a sample of the groups cannot follow a
// frontier that an earlier launch has made.
#include <gpulab/problem.h>

#include <memory>
#include <numeric>

constexpr int unseen = -1;

// A case's second size. The lab sheet has the same list.
enum Shape : std::uint8_t { Star = 1, Crowded, DeadEnd, Growing };

namespace {

// How many there are of each. A shuffled list of the vertices has them in this order.
struct Census {
    std::size_t frontier = 0;
    std::size_t older = 0; // Vertices of earlier levels.
    std::size_t fresh = 0; // Those that this level finds.
    std::size_t vertices = 0;
    std::size_t frontierEdges = 0;
};

struct Graph {
    std::span<int> edgeStart, targets;

    std::span<int> targetsOf(int vertex) const {
        return targets.subspan(edgeStart[vertex], edgeStart[vertex + 1] - edgeStart[vertex]);
    }
};

struct Expansion {
    std::vector<int> levels, next;
};

} // namespace

// The judge makes up sizes of its own for the engine. Those get a star, so that `safety` sees every
// private queue fill up. They must equal shape 1: if a launch grew from there, the judge would take
// the shape for a tiled size, and round the counted case's up.
static Shape shapeOf(std::size_t size) {
    return size <= Growing ? static_cast<Shape>(size) : Star;
}

// The degrees depend on the sizes alone, so that every draw of a case is the same amount of work.
static std::size_t degreeOf(std::size_t slot, std::size_t frontierSize, Shape shape) {
    // The hub grows with the frontier, to keep its share of a counted case that is rounded up.
    if (slot == frontierSize / 2) {
        return shape == Star ? 20000 : std::min<std::size_t>(5 + 4 * frontierSize, 2000);
    }
    if (slot % 9 == 4) {
        return 0;
    }
    const std::size_t most = slot % 251 == 200 ? 600 : slot % 13 == 7 ? 120 : 20;
    return 1 + (slot * 2654435761U >> 16) % most;
}

static Census censusOf(std::size_t frontierSize, Shape shape) {
    std::size_t edges = 0;
    for (std::size_t slot = 0; slot < frontierSize; ++slot) {
        edges += degreeOf(slot, frontierSize, shape);
    }
    // In a growing search few vertices are reached twice. So a sampled group, which sees no claims
    // of the groups that are left out, finds nearly what it would find among them.
    const std::size_t older = shape == Growing ? edges : frontierSize;
    const std::size_t percent = shape == DeadEnd ? 0 : shape == Crowded ? 10 : 80;
    const std::size_t fresh = 1 + edges * percent / 100;
    // The counted case has so many vertices that a pass over all of them is too much work.
    const std::size_t fewest =
        shape == Growing ? 4096 * std::min<std::size_t>(frontierSize, 256) : 0;
    return {frontierSize, older, fresh, std::max(fewest, 2 * frontierSize + older + fresh), edges};
}

static std::vector<int> shuffledVertices(gpulab::Job& job, std::size_t count) {
    std::vector<int> order(count);
    for (std::size_t i = 0; i < count; ++i) {
        order[i] = static_cast<int>(i);
        std::swap(order[i], order[job.random() % (i + 1)]);
    }
    return order;
}

static Graph addGraph(gpulab::Job& job, const Census& census, Shape shape,
                      const std::vector<int>& order) {
    Graph graph{.edgeStart = job.input<int>("edgeStart", {census.vertices + 1})};
    graph.edgeStart[0] = 0;
    for (std::size_t i = 0; i < census.vertices; ++i) {
        const std::size_t degree =
            i < census.frontier ? degreeOf(i, census.frontier, shape) : i % 2;
        graph.edgeStart[order[i] + 1] = static_cast<int>(degree);
    }
    std::partial_sum(graph.edgeStart.begin(), graph.edgeStart.end(), graph.edgeStart.begin());
    graph.targets = job.input<int>("targets", {static_cast<std::size_t>(graph.edgeStart.back())});

    // An edge of the frontier leads to the next fresh vertex, or to any that is known by then.
    // Some lead to the last one found, so that neighbouring work-items claim it at the same time.
    const std::size_t seen = census.frontier + census.older;
    std::size_t known = seen;
    std::size_t edgesLeft = census.frontierEdges;
    for (std::size_t i = 0; i < census.vertices; ++i) {
        for (int& target : graph.targetsOf(order[i])) {
            if (i >= census.frontier) {
                target = order[job.random() % (i < seen ? seen : census.vertices)];
            } else if (job.random() % edgesLeft-- < seen + census.fresh - known) {
                target = order[known++];
            } else {
                target = order[job.random() % 8 == 0 ? known - 1 : job.random() % known];
            }
        }
    }
    return graph;
}

static Expansion expand(const Graph& graph, std::span<const int> frontier,
                        std::span<const int> oldLevels, int level) {
    Expansion result{.levels = {oldLevels.begin(), oldLevels.end()}};
    for (const int vertex : frontier) {
        for (const int target : graph.targetsOf(vertex)) {
            if (result.levels[target] == unseen) {
                result.levels[target] = level;
                result.next.push_back(target);
            }
        }
    }
    return result;
}

static void describe(gpulab::Job& job) {
    const Shape shape = shapeOf(job.size("shape"));
    const Census census = censusOf(job.size("frontierSize"), shape);
    const std::vector<int> order = shuffledVertices(job, census.vertices);
    const Graph graph = addGraph(job, census, shape, order);
    const int level = 2 + static_cast<int>(census.frontier % 5);
    job.scalar("vertices", static_cast<int>(census.vertices));
    job.scalar("edges", graph.edgeStart.back());
    job.scalar("level", level);

    const auto frontier = job.input<int>("frontier", {census.frontier});
    std::copy_n(order.begin(), census.frontier, frontier.begin());
    const auto oldLevels = job.input<int>("oldLevels", {census.vertices});
    std::ranges::fill(oldLevels, unseen);
    for (std::size_t i = 0; i < census.frontier + census.older; ++i) {
        oldLevels[order[i]] = i < census.frontier ? level - 1 : static_cast<int>(i % (level - 1));
    }

    const auto expansion = std::make_shared<Expansion>();
    const auto expected = [=]() -> const Expansion& {
        if (expansion->levels.empty()) {
            *expansion = expand(graph, frontier, oldLevels, level);
        }
        return *expansion;
    };
    job.output<int>("levels", {census.vertices}, [=](std::size_t vertex) {
        return gpulab::Expected{static_cast<double>(expected().levels[vertex])};
    });
    job.output<int>("nextSize", {1}, [=](std::size_t) {
        return gpulab::Expected{static_cast<double>(expected().next.size())};
    });
    job.unorderedOutput<int>("next", census.fresh, [=](std::size_t i) {
        return gpulab::Expected{static_cast<double>(expected().next[i])};
    });
    // One operation follows one edge. Each level is read and written once, by the copy.
    job.needs({.operations = 1.0 * census.frontierEdges,
               .bytes = 12.0 * census.frontier + 4.0 * census.frontierEdges + 4.0 * census.fresh +
                        8.0 * census.vertices,
               .integer = true});
}

gpulab::Problem defineProblem() {
    return {.sizes = {"frontierSize", "shape"},
            .cases = {{1, Crowded},
                      {2, DeadEnd},
                      {7, Crowded},
                      {15, Crowded},
                      {16, Growing},
                      {17, Crowded},
                      {61, DeadEnd},
                      {1, Star},
                      {257, Star},
                      {127, Growing},
                      {4099, Crowded}},
            .countedCase = {128, Growing},
            .timedCases = {{1 << 16, Growing}},
            .describe = describe};
}
