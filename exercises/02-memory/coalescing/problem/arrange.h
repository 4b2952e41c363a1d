// The lab's own code, which args.h includes. You need not read it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

/// Returns the particles in the layout of placeOf(). This is neither timed nor counted.
inline gpulab::Buffer<const float> arrange(gpulab::Resources& resources,
                                           const gpulab::Buffer<const float>& records, int n) {
    const gpulab::Aside aside;
    std::vector<float> values(records.size());
    resources.download(values, records);

    const int limit = fieldCount * (n + 1024);
    std::vector<float> arranged(limit);
    std::vector<bool> taken(limit);
    int end = 0;
    for (int i = 0; i < n; ++i) {
        for (int field = 0; field < fieldCount; ++field) {
            const int place = placeOf(i, field, n);
            const bool inside = place >= 0 && place < limit;
            if (!inside || taken[place]) {
                throw gpulab::Objection(
                    "placeOf(" + std::to_string(i) + ", " + std::to_string(field) + ", " +
                    std::to_string(n) + ") is " + std::to_string(place) +
                    (inside ? ", and another value has that place already"
                            : ", but must be from 0 to " + std::to_string(limit - 1)));
            }
            taken[place] = true;
            arranged[place] = values[i * fieldCount + field];
            end = std::max(end, place + 1);
        }
    }
    arranged.resize(end);
    const gpulab::Buffer<float> particles = resources.allocate<float>(arranged.size());
    resources.upload(particles, arranged);
    return particles;
}
