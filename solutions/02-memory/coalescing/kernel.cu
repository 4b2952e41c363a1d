#include "args.h"

// The host lays the particles out with this, and the kernel can call it to find them.
__host__ __device__ int placeOf(int i, int field, int n) {
    // A struct of arrays: each field has a run of n floats to itself.
    return field * n + i;
}

// energy[i] = mass * (vx * vx + vy * vy + vz * vz) / 2 for each particle i below n.
// The fields are X, Y, Z, Vx, Vy, Vz, Mass and Charge, from problem/args.h.
__global__ void kineticEnergy(const float* particles, float* energy, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        const float vx = particles[placeOf(i, Vx, n)];
        const float vy = particles[placeOf(i, Vy, n)];
        const float vz = particles[placeOf(i, Vz, n)];
        const float mass = particles[placeOf(i, Mass, n)];
        energy[i] = 0.5f * mass * (vx * vx + vy * vy + vz * vz);
    }
}

void launch(const float* particles, float* energy, int n) {
    const int threads = 256;
    const int blocks = (n + threads - 1) / threads;
    kineticEnergy<<<blocks, threads>>>(particles, energy, n);
}
