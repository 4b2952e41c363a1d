// The lab's own code, which args.h includes. You need not read it.
#pragma once

#ifdef __CUDACC__
/// Zeroed memory on the host. It stands in for std::vector, whose header would slow every check.
template <typename T>
struct Scratch {
    explicit Scratch(int count) : data(new T[count]()) {}
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { delete[] data; }

    T* const data;
};

/// Returns the particles on the device, in the layout of placeOf(). This is neither timed nor
/// counted. The caller frees them.
inline float* arrange(const float* records, int n) {
    const gpulab::Aside aside;
    const int limit = fieldCount * (n + 1024);
    const Scratch<float> arranged(limit);
    const Scratch<bool> taken(limit);

    int end = 0;
    for (int i = 0; i < n; ++i) {
        for (int field = 0; field < fieldCount; ++field) {
            const int place = placeOf(i, field, n);
            const bool inside = place >= 0 && place < limit;
            if (!inside || taken.data[place]) {
                char message[150];
                std::snprintf(message, sizeof message,
                              inside ? "placeOf(%d, %d, %d) is %d, and another value has that "
                                       "place already"
                                     : "placeOf(%d, %d, %d) is %d, but must be from 0 to %d",
                              i, field, n, place, limit - 1);
                throw gpulab::Objection(message);
            }
            taken.data[place] = true;
            arranged.data[place] = *records++;
            end = place < end ? end : place + 1;
        }
    }
    float* particles = nullptr;
    cudaMallocAsync(&particles, end * sizeof(float), nullptr);
    cudaMemcpy(particles, arranged.data, end * sizeof(float), cudaMemcpyHostToDevice);
    return particles;
}
#else
#include <cstring>
#include <memory>
#include <string>

/// Returns the particles in the layout of placeOf(). This is neither timed nor counted.
inline gpulab::Buffer<const float> arrange(gpulab::Resources& resources,
                                           const gpulab::Buffer<const float>& records, int n) {
    const gpulab::Aside aside;
    const int limit = fieldCount * (n + 1024);
    // Host code is compiled without optimisation, which makes a vector's operator[] a call.
    const auto values = std::make_unique_for_overwrite<float[]>(records.size());
    const auto arranged = std::make_unique_for_overwrite<float[]>(limit);
    const auto marks = std::make_unique_for_overwrite<bool[]>(limit);
    const float* from = values.get();
    float* to = arranged.get();
    bool* taken = marks.get();
    std::memset(to, 0, limit * sizeof(float));
    std::memset(taken, 0, limit);
    resources.download({values.get(), records.size()}, records);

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
            to[place] = *from++;
            end = place < end ? end : place + 1;
        }
    }
    const gpulab::Buffer<float> particles = resources.allocate<float>(end);
    resources.upload(particles, {to, particles.size()});
    return particles;
}
#endif
