// The fields of a particle, numbered from 0 as in problem/args.h.
enum Field { X, Y, Z, Vx, Vy, Vz, Mass, Charge };

// energy[i] = mass * (vx * vx + vy * vy + vz * vz) / 2 for each particle i below n.
// `particles` is laid out as placeOf() in host.cpp says.
kernel void kineticEnergy(global const float* particles, global float* energy, int n) {
    // TODO: handle one particle in each work-item (about 8 lines).
}
