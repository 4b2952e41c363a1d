#include "args.h"

// The host lays the particles out with this, and the kernel can call it to find them.
__host__ __device__ int placeOf(int i, int field, [[maybe_unused]] int n) {
    // TODO: this is an array of structs. Profile it, then choose a better layout (1 line).
    return i * fieldCount + field;
}

// energy[i] = mass * (vx * vx + vy * vy + vz * vz) / 2 for each particle i below n.
// The fields are X, Y, Z, Vx, Vy, Vz, Mass and Charge, from problem/args.h.
__global__ void kineticEnergy(const float* particles, float* energy, int n) {
    // TODO: handle one particle in each thread (about 8 lines).
}

void launch(const float* particles, float* energy, int n) {
    const int threads = 256;
    const int blocks = (n + threads - 1) / threads;
    kineticEnergy<<<blocks, threads>>>(particles, energy, n);
}
