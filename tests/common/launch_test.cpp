#include "support/test.h"

#include <gpulab/base/device_facts.h>
#include <gpulab/base/errors.h>
#include <gpulab/base/kernel_source.h>
#include <gpulab/detail/launch_rules.h>

#include <map>

using namespace gpulab;
using namespace gpulab::detail;

TEST_CASE("launch: the best device that the selector allows") {
    std::vector<DeviceFacts> devices{
        {.name = "pthread", .platform = "PoCL", .kind = DeviceKind::Cpu},
        {.name = "Iris", .kind = DeviceKind::IntegratedGpu},
        {.name = "RTX 4090", .kind = DeviceKind::DiscreteGpu}};
    for (const auto& [selector, index] : std::map<std::string, std::size_t>{
             {"", 2}, {"gpu", 2}, {"CPU", 0}, {"1", 1}, {"iris", 1}, {"pocl", 0}, {"4090", 2}}) {
        CHECK(chooseDevice(devices, selector) == index);
    }
    CHECK_THROWS_AS(chooseDevice(devices, "3"), UsageError);
    devices.pop_back();
    CHECK(chooseDevice(devices, "") == 1);
    CHECK_THROWS_AS(chooseDevice({}, ""), MachineError);
}

TEST_CASE("launch: a broken rule comes with its numbers") {
    LaunchLimits limits{1024, {1024, 1024, 64}, {}, 49152};
    const auto broken = [&](const LaunchShape& shape) {
        const auto rule = checkLaunch(shape, limits);
        return rule ? std::to_string(rule->status) + " " + rule->explanation : "";
    };
    CHECK(broken({2, {32, 32, 1}, Extent{32, 32, 1}, 49152}).empty());
    CHECK(broken({1, {7, 1, 1}, std::nullopt}).empty());
    CHECK_CONTAINS(broken({2, {32, 33, 1}, Extent{16, 16, 1}}),
                   "-54 in dimension 1, the group size 16 does not divide the global size 33");
    CHECK_CONTAINS(broken({2, {64, 64, 1}, Extent{64, 32, 1}}),
                   "2048 work-items, but at most 1024");
    CHECK_CONTAINS(broken({3, {1, 1, 128}, Extent{1, 1, 128}}), "-55");
    CHECK_CONTAINS(broken({2, {16, 16, 1}, Extent{16, 0, 1}}), "same number of dimensions");
    CHECK_CONTAINS(broken({1, {0, 1, 1}, std::nullopt}), "-63");
    CHECK_CONTAINS(broken({1, {8, 1, 1}, std::nullopt, 49153}), "49153 bytes of local memory");
    limits.requiredGroup = {8, 1, 1};
    CHECK_CONTAINS(broken({1, {16, 1, 1}, Extent{16, 1, 1}}), "requires groups of 8x1x1");
    CHECK(sizeOfKernelType("float3") == 16);
    CHECK(sizeOfKernelType("Particle2") == 0);
}
