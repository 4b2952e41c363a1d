// Advice on requests whose lanes are written out here.
#include "gpu/gpus.h"
#include "gpu/request_cost.h"
#include "judge/access_advice.h"
#include "judge/budgets.h"
#include "result/vocabulary.h"
#include "support/test.h"

#include <functional>

using namespace gpulab;
using namespace gpulab::test;

namespace {

using ElementOfLane = std::function<std::uint64_t(std::uint32_t)>;

/// A warp's load of floats. A `groupWidth` of 0 means a launch of one dimension.
WastefulRequests loadOf(bool local, const ElementOfLane& element, std::uint64_t groupWidth,
                        std::uint32_t laneStep = 1) {
    Request request{.file = "kernel.cl", .line = 7, .array = "`a`", .groupWidth = groupWidth};
    for (std::uint32_t lane = 0; lane < 32; lane += laneStep) {
        request.lanes.push_back({lane, 4 * element(lane), 4});
    }
    const GpuModel& model = usualGpu().model;
    const Cost cost =
        local ? bankCost(request.lanes, false, model) : sectorCost(request.lanes, model);
    REQUIRE(cost.actual > cost.least);
    request.cost = cost.actual;
    request.leastCost = cost.least;
    return {request};
}

std::string onBanks(const ElementOfLane& element, std::uint64_t groupWidth = 0) {
    return bankAdvice(loadOf(true, element, groupWidth), usualGpu().model);
}

std::string onSectors(const ElementOfLane& element, std::uint64_t groupWidth = 0,
                      std::uint32_t laneStep = 1) {
    return sectorAdvice(loadOf(false, element, groupWidth, laneStep), usualGpu().model);
}

ElementOfLane everyNth(std::uint64_t stride) {
    return [=](std::uint32_t lane) { return lane * stride; };
}

} // namespace

TEST_CASE("advice: a tile is padded by as much as cures it, and a 1-D array is not") {
    CHECK_CONTAINS(onBanks(everyNth(32), 32),
                   "rows of 32 elements, pad each by 1 element: this request then takes 1 pass");
    CHECK_CONTAINS(onBanks([](auto lane) { return lane % 16 * 16 + lane / 16; }, 16),
                   "rows of 16 elements, pad each by 2 elements");
    CHECK_CONTAINS(onBanks([](auto lane) { return lane % 16 + lane / 16 * 32; }, 16),
                   "rows of 32 elements, pad each by 16 elements");
    for (const std::uint64_t stride : {2, 4, 8, 16}) {
        const std::string advice = onBanks(everyNth(stride));
        CHECK_CONTAINS(advice, "read `a` " + std::to_string(stride) + " elements apart");
        CHECK_CONTAINS(advice, "sequential addressing");
        CHECK_FALSE(contains(advice, "pad"));
    }
    WastefulRequests merged = loadOf(true, everyNth(16), 16); // Four loads that became one.
    for (LaneAccess& lane : merged.worst.lanes) {
        lane.bytes = 16;
    }
    CHECK_CONTAINS(bankAdvice(merged, usualGpu().model), "rows of 64 bytes, pad each by 16 bytes");
    WastefulRequests tree = loadOf(true, everyNth(32), 0);
    tree.strides = 8 | 16 | 32 | 64 | 128;
    CHECK_CONTAINS(bankAdvice(tree, usualGpu().model), "sequential addressing");
    CHECK_FALSE(contains(bankAdvice(tree, usualGpu().model), "pad"));
    CHECK_CONTAINS(onBanks([](auto lane) { return lane * lane * 8; }), "scattered");
}

TEST_CASE("advice: each way to waste sectors has its own cure") {
    CHECK_CONTAINS(onSectors(everyNth(4096), 32), "Swap the roles of the dimensions");
    CHECK_CONTAINS(onSectors(everyNth(4096), 1), "only 1 wide");
    CHECK_CONTAINS(onSectors(everyNth(4096)), "i + n");
    CHECK_CONTAINS(onSectors(everyNth(3)), "array of structs");
    CHECK_CONTAINS(onSectors(everyNth(1), 0, 4), "only one in 4 takes part");
    CHECK_CONTAINS(onSectors([](auto lane) { return lane + 1; }), "begin 4 bytes into a sector");
    CHECK_CONTAINS(onSectors([](auto lane) { return 4096 - lane; }), "begin 4 bytes into a sector");
    CHECK_CONTAINS(onSectors([](auto lane) { return lane % 4 + lane / 4 * 512; }, 4),
                   "Make the group wider");
    CHECK_CONTAINS(onSectors([](auto lane) { return lane * lane * 37; }), "scattered");
    CHECK_CONTAINS(inWordsOf(Language::Cuda, onSectors(everyNth(4096), 32)),
                   "so that x runs along a row");
}

TEST_CASE("advice: it is about the line that the finding names, not the worst request of all") {
    const Profile profile{
        .model = usualGpu().model,
        .lines = {{.file = "kernel.cl",
                   .line = 3,
                   .counts = {.local = {.requests = 1, .cost = 32, .leastCost = 1}},
                   .wastefulLocal = loadOf(true, everyNth(32), 0)},
                  {.file = "kernel.cl",
                   .line = 7,
                   .counts = {.local = {.requests = 500, .cost = 1000, .leastCost = 500}},
                   .wastefulLocal = loadOf(true, everyNth(2), 0)}}};
    const std::vector<Finding> findings = checkBudgets({.maxBankExcess = 1.5}, profile);
    REQUIRE(findings.size() == 1);
    CHECK(findings[0].places.at(0).line == 7);
    CHECK_CONTAINS(findings[0].advice, "`a` 2 elements apart");
}
