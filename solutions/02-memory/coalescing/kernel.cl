// The fields of a particle, numbered from 0 as in problem/args.h.
enum Field { X, Y, Z, Vx, Vy, Vz, Mass, Charge };

// energy[i] = mass * (vx * vx + vy * vy + vz * vz) / 2 for each particle i below n.
// `particles` is laid out as placeOf() in host.cpp says.
kernel void kineticEnergy(global const float* particles, global float* energy, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        const float vx = particles[Vx * n + i];
        const float vy = particles[Vy * n + i];
        const float vz = particles[Vz * n + i];
        const float mass = particles[Mass * n + i];
        energy[i] = 0.5f * mass * (vx * vx + vy * vy + vz * vz);
    }
}
