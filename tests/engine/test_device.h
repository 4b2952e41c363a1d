// Runs one kernel on the engine's device, in the test's own process.
#pragma once

#include "engine/server/device.h"
#include "gpu/gpus.h"
#include "support/program.h"

namespace gpulab::test {

/// The kernel is `kernel void test(global int* out, global const int* in)`, and `body` is its body,
/// from line 1. `out` is an output, and `in` counts up from 0.
struct KernelTest {
    std::string body;
    std::string
        before; ///< Text ahead of the kernel. `id` is the local id, and `gid` the global one.
    std::uint64_t groups = 2, groupSize = 64, elements = 1024;
    LaunchPolicy policy{.count = true, .stepsPerGroup = 20'000'000};
    std::string options = "-w", model = "nvidia";
    std::function<void(engine::Argument& out)> change = [](engine::Argument&) {};
};

struct KernelOutcome {
    std::string refusal; ///< The build log, or why the launch was refused.
    Simulation seen;
    engine::LaunchResult launch;
    engine::Footprint ofOut;
    std::vector<int> out;

    static Words kindsOf(const std::vector<Finding>& findings) {
        Words kinds;
        for (const Finding& finding : findings) {
            kinds.emplace_back(nameOf(finding.kind));
        }
        return kinds;
    }
    Words findings() const { return kindsOf(seen.findings); }
    Words warnings() const { return kindsOf(seen.warnings); }
    bool isClean() const {
        return refusal.empty() && seen.findings.empty() && seen.warnings.empty();
    }

    /// Whether the first finding or warning has these words.
    bool says(const std::string& text) const {
        const Finding& first = seen.findings.empty() ? seen.warnings.at(0) : seen.findings[0];
        return contains(first.message + "\n" + std::string(adviceFor(first)), text);
    }
};

inline KernelOutcome runKernel(const KernelTest& test) {
    engine::Device device(usualGpuOf(test.model), {}, kitRoot());
    BuildReport report;
    const auto program =
        device.build({{test.before +
                           "\nkernel void test(global int* out, global const int* in) {\n"
                           "const int id = get_local_id(0), gid = get_global_id(0);\n#line 1\n" +
                           test.body + "\n}",
                       test.options}},
                     report);
    if (!program) {
        return {.refusal = report.log};
    }
    KernelOutcome outcome{.out = std::vector<int>(test.elements)};
    const std::uint64_t bytes = test.elements * sizeof(int);
    std::vector<engine::Argument> arguments{{.buffer = device.allocate(bytes), .bytes = bytes},
                                            {.buffer = device.allocate(bytes), .bytes = bytes}};
    for (std::size_t i = 0; i < outcome.out.size(); ++i) {
        outcome.out[i] = static_cast<int>(i);
    }
    device.write(*arguments[1].buffer, 0, std::as_bytes(std::span(outcome.out)));
    device.markAsOutput(arguments[0].buffer);
    test.change(arguments[0]);
    device.beginCase(test.policy, false);
    try {
        outcome.launch = device.launch(*program, "test",
                                       {1, {test.groups, 1, 1}, {test.groupSize, 1, 1}}, arguments);
    } catch (const engine::Refusal& refusal) {
        outcome.refusal = refusal.what();
    }
    outcome.ofOut = outcome.launch.footprints[arguments[0].buffer.get()];
    device.read(*arguments[0].buffer, 0, std::as_writable_bytes(std::span(outcome.out)));
    outcome.seen = device.endCase();
    return outcome;
}

} // namespace gpulab::test
