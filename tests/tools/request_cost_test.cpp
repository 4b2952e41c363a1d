#include "gpu/gpus.h"
#include "gpu/request_cost.h"
#include "report/profile_view.h"
#include "support/test.h"

#include <functional>
#include <map>
#include <random>
#include <set>

using namespace gpulab;

namespace {

using Lanes = std::vector<LaneAccess>;
using ElementOfLane = std::function<std::uint64_t(std::uint32_t)>;

Lanes warpRequest(std::uint32_t lanes, std::uint32_t bytes, const ElementOfLane& element) {
    Lanes request;
    for (std::uint32_t lane = 0; lane < lanes; ++lane) {
        request.push_back({lane, element(lane) * bytes, bytes});
    }
    return request;
}

ElementOfLane strided(std::uint64_t stride, std::uint64_t first = 0) {
    return [=](std::uint32_t t) { return first + t * stride; };
}

/// Lanes take turns among `rows` rows of 32 elements.
ElementOfLane amongRows(std::uint32_t rows) {
    return [=](std::uint32_t t) { return 32 * (t % rows) + t / rows; };
}

std::uint32_t passesOn(const char* family, bool store, std::uint32_t bytes,
                       const ElementOfLane& element) {
    const GpuModel& model = usualGpuOf(family).model;
    return bankCost(warpRequest(model.warpWidth, bytes, element), store, model).actual;
}

std::uint32_t nvidiaSectors(std::uint32_t bytes, const ElementOfLane& element) {
    return sectorCost(warpRequest(32, bytes, element), usualGpuOf("nvidia").model).actual;
}

bool allMatchPartner(const Lanes& lanes, std::uint32_t distance) {
    for (const LaneAccess& a : lanes) {
        for (const LaneAccess& b : lanes) {
            if ((a.lane ^ distance) == b.lane && a.offset != b.offset) {
                return false;
            }
        }
    }
    return true;
}

/// The rule of bankPhases(), followed byte by byte. All lanes have one size.
Cost plainBankCost(const Lanes& lanes, bool store, bool amd) {
    std::uint32_t piece = 16;
    while (lanes[0].bytes % piece != 0) {
        piece /= 2;
    }
    const bool merged =
        !amd && !store && piece > 4 && (allMatchPartner(lanes, 1) || allMatchPartner(lanes, 2));
    const std::uint32_t perPhase = 128 / std::max(piece, 4U) * (merged ? 2 : 1);
    const std::uint32_t phaseOfFour[] = {0, 1, 2, 3, 1, 0, 3, 2};
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::array<std::set<std::uint64_t>, 32>>
        words;
    for (const LaneAccess& lane : lanes) {
        const std::uint32_t phase = amd && !store && piece == 16
                                        ? lane.lane / 32 * 4 + phaseOfFour[lane.lane % 32 / 4]
                                        : lane.lane / perPhase;
        for (std::uint32_t byte = 0; byte < lane.bytes; ++byte) {
            const std::uint64_t word = (lane.offset + byte) / 4;
            words[{byte / piece, phase}][word % 32].insert(word);
        }
    }
    Cost cost;
    for (const auto& [phase, banks] : words) {
        std::size_t fullest = 0;
        for (const std::set<std::uint64_t>& bank : banks) {
            fullest = std::max(fullest, bank.size());
        }
        cost.actual += static_cast<std::uint32_t>(fullest);
        ++cost.least;
    }
    return cost;
}

Cost plainSectorCost(const Lanes& lanes, std::uint32_t sectorBytes) {
    std::set<std::uint64_t> bytes, sectors;
    for (const LaneAccess& lane : lanes) {
        for (std::uint64_t byte = lane.offset; byte < lane.offset + lane.bytes; ++byte) {
            bytes.insert(byte);
            sectors.insert(byte / sectorBytes);
        }
    }
    return {static_cast<std::uint32_t>(sectors.size()),
            static_cast<std::uint32_t>((bytes.size() + sectorBytes - 1) / sectorBytes)};
}

/// Mixes scattered and strided lanes, shared addresses, idle lanes and misaligned starts.
Lanes randomRequest(std::mt19937& random, std::uint32_t width) {
    const std::uint32_t sizes[] = {1, 2, 4, 4, 8, 8, 12, 16, 16, 32, 64};
    const std::uint32_t bytes = sizes[random() % std::size(sizes)];
    const std::uint64_t base = (random() % 2 << 63) + (random() % 2 * (random() % 200));
    const std::uint64_t stride = random() % 3, spread = 1 + random() % 2 * (random() % 100);
    const std::uint64_t sharedBits = random() % 4, idleOneIn = 2 + random() % 60;
    std::vector<std::uint64_t> elements;
    Lanes lanes;
    for (std::uint32_t lane = 0; lane < width; ++lane) {
        elements.push_back(lane * stride + random() % spread);
        if (lane == 5 || random() % idleOneIn != 0) {
            lanes.push_back({lane, base + elements[lane & ~sharedBits] * bytes, bytes});
        }
    }
    if (random() % 4 == 0) {
        std::ranges::reverse(lanes);
    }
    return lanes;
}

} // namespace

TEST_CASE("request cost: local loads take the passes that were timed on an A100 and an MI50") {
    // The MI50's times are in units of its conflict-free time for 4 bytes, which is two passes.
    const struct {
        ElementOfLane element;
        std::array<std::uint32_t, 3> a100, mi50;
    } rows[] = {{strided(1), {1, 2, 4}, {1, 2, 4}},
                {[](std::uint32_t t) { return t / 2; }, {1, 1, 2}, {1, 2, 4}},
                {[](std::uint32_t t) { return t / 32; }, {1, 1, 2}, {1, 2, 4}},
                {amongRows(2), {2, 4, 8}, {2, 4, 8}},
                {amongRows(4), {4, 8, 16}, {4, 8, 16}},
                {amongRows(8), {8, 16, 32}, {8, 16, 16}},
                {amongRows(16), {16, 32, 32}, {16, 32, 16}}};
    for (const auto& row : rows) {
        for (std::uint32_t i = 0; i < 3; ++i) {
            CAPTURE(&row - rows, i);
            CHECK(passesOn("nvidia", false, 4U << i, row.element) == row.a100[i]);
            CHECK(passesOn("amd", false, 4U << i, row.element) == 2 * row.mi50[i]);
        }
    }
}

TEST_CASE("request cost: wide loads merge only if the whole warp pairs up in one way") {
    const auto byOne = [](std::uint32_t t) { return t / 2; };
    const auto byTwo = [](std::uint32_t t) { return t / 4 * 2 + t % 2; };
    const auto mixed = [&](std::uint32_t t) { return t < 16 ? byOne(t) : byTwo(t); };
    CHECK(passesOn("nvidia", false, 16, byTwo) == 2);
    CHECK(passesOn("nvidia", false, 16, mixed) == 4);
    CHECK(passesOn("nvidia", true, 16, byOne) == 4);
    CHECK(passesOn("nvidia", false, 16, [](std::uint32_t t) { return t / 4 % 2 * 8 + t / 8; }) ==
          4);

    Lanes evenLanes = warpRequest(32, 8, byOne);
    std::erase_if(evenLanes, [](const LaneAccess& lane) { return lane.lane % 2 == 1; });
    CHECK(bankCost(evenLanes, false, usualGpuOf("nvidia").model).actual == 1);
}

TEST_CASE("request cost: AMD writes 16 bytes in runs of eight lanes, and reads in runs of four") {
    CHECK(passesOn("amd", true, 16, amongRows(8)) == 64);
    CHECK(passesOn("amd", false, 16, amongRows(8)) == 32);
}

TEST_CASE("request cost: an access that no instruction can make is cut into pieces") {
    CHECK(passesOn("nvidia", false, 12, strided(1)) == 3);
    CHECK(passesOn("nvidia", false, 32, strided(1)) == 16);
    CHECK(passesOn("nvidia", false, 32, strided(0)) == 4);
}

TEST_CASE("request cost: a global request costs the sectors that it touches") {
    for (const std::uint32_t bytes : {4, 8, 16}) {
        CHECK(nvidiaSectors(bytes, strided(0)) == 1);
        CHECK(nvidiaSectors(bytes, strided(1)) == bytes);
        CHECK(nvidiaSectors(bytes, strided(1, 1)) == bytes + 1);
        for (const std::uint32_t stride : {2, 3, 4, 8, 100}) {
            CHECK(nvidiaSectors(bytes, strided(stride)) == std::min(32U, bytes * stride));
        }
    }
}

TEST_CASE("request cost: the totals of hardware counters are reproduced") {
    // A transpose of 4096 x 4096 doubles through a tile of 32 x 32, as NVIDIA's profiler counts it.
    const std::uint64_t requests = 524'288;
    CHECK(requests * nvidiaSectors(8, strided(1)) == 4'194'304);
    CHECK(requests * nvidiaSectors(8, strided(4096)) == 16'777'216);
    for (const bool store : {false, true}) {
        CHECK(requests * passesOn("nvidia", store, 8, strided(1)) == 1'048'576);
        CHECK(requests * passesOn("nvidia", store, 8, strided(32)) == 16'777'216);
        CHECK(requests * passesOn("nvidia", store, 8, strided(33)) == 1'048'576);
    }
    // Sums of the rows and of the columns of 16384 x 16384 floats.
    CHECK(8'388'608.0 * nvidiaSectors(4, strided(16384)) == Approx(268'427'291).epsilon(1e-4));
    CHECK(8'388'608 * nvidiaSectors(4, strided(1)) == 33'554'432);
}

TEST_CASE("request cost: random requests cost what a count byte by byte gives, and are drawn so") {
    std::mt19937 random(1);
    for (int round = 0; round < 1500; ++round) {
        const bool amd = random() % 2 == 0, store = random() % 3 == 0;
        const GpuModel& model = usualGpuOf(amd ? "amd" : "nvidia").model;
        const Lanes lanes = randomRequest(random, model.warpWidth);
        CAPTURE(round);
        const Cost sectors = plainSectorCost(lanes, model.sectorBytes);
        REQUIRE(sectorCost(lanes, model).actual == sectors.actual);
        REQUIRE(sectorCost(lanes, model).least == sectors.least);
        const Cost passes = plainBankCost(lanes, store, amd);
        REQUIRE(bankCost(lanes, store, model).actual == passes.actual);
        REQUIRE(bankCost(lanes, store, model).least == passes.least);

        if (round % 10 == 0) {
            const Profile profile{.model = model,
                                  .worstLocal = {.store = store,
                                                 .cost = passes.actual,
                                                 .leastCost = passes.least,
                                                 .lanes = lanes}};
            const std::string picture = requestsPicture(profile, PictureFormat::Terminal);
            const bool isIdeal = passes.actual == passes.least;
            REQUIRE(test::contains(picture, "All local requests are ideal") == isIdeal);
            REQUIRE(test::contains(picture, "pass " + std::to_string(passes.actual) + " ") !=
                    isIdeal);
            REQUIRE(!test::contains(picture, "pass " + std::to_string(passes.actual + 1) + " "));
        }
    }
}

TEST_CASE("gpus: each name of the contract is in the table, with its family's limits") {
    for (const char* id :
         {"t4", "v100", "a100", "h100", "rtx2080ti", "rtx3080", "rtx3090", "a6000", "rtx4090"}) {
        CHECK(gpuNamed(id).model.maxGroupSize == 1024);
    }
    CHECK(gpuNamed("mi100").model.maxGroupSize == 256);
    CHECK_CONTAINS(test::messageOf([] { gpuNamed("rtx3070"); }), "rtx30");
}
