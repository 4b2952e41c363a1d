// The lab's own code, which args.h includes. You need not read it.
#pragma once

#include <cstdio>

/// Fails the case at the first example that residentGroups() gets wrong. Each adds one rule.
inline void checkResidentGroups() {
    struct Example {
        int groupSize, registers, localBytes, groups;
        const char* reason;
    };
    const Example examples[] = {
        {256, 32, 1024, 4, "the places for warps run out first"},
        {32, 32, 1024, 16, "the places for groups run out first"},
        {128, 32, 20480, 3, "local or shared memory runs out first"},
        {128, 128, 1024, 4, "the registers run out first"},
        {512, 24, 0, 2, "the places for warps run out first"},
        {100, 32, 1024, 8, "a partial warp takes a whole place"},
        {65, 128, 1024, 5, "a partial warp takes the registers of a whole one"},
        {64, 32, 4356, 14, "a group's bytes are rounded up"},
        {128, 73, 1024, 6, "a warp's registers are rounded up"},
        {64, 88, 1024, 10, "a warp's registers all come from one file"},
        {96, 168, 2048, 4, "the warps of a group may use different files"},
        {1024, 65, 4096, 0, "there are too few registers for even one"},
    };
    for (const Example& example : examples) {
        const int groups = residentGroups(example.groupSize, example.registers, example.localBytes);
        if (groups != example.groups) {
            char message[200];
            std::snprintf(message, sizeof message,
                          "residentGroups(%d, %d, %d) is %d, but should be %d: %s",
                          example.groupSize, example.registers, example.localBytes, groups,
                          example.groups, example.reason);
            throw gpulab::Objection(message);
        }
    }
}
