// Bandwidth ceilings. Built with VECTOR, a vector of uint or uint itself. The data is random,
// because some GPUs compress memory that is not.

// The host sees arrays of scalars, whatever the width is.
typedef VECTOR Vector;

// Main memory: STREAM's triad, two reads and a write for each work-item.
kernel void triad(global const Vector* restrict a, global const Vector* restrict b,
                  global Vector* restrict c) {
    const size_t i = get_global_id(0);
    c[i] = a[i] + 3 * b[i];
}

// Eight loads into four sums, so that the loop and the latency of an add cost little. A group reads
// consecutive vectors; on a CPU a group is one work-item, which then streams through memory.
#define READ_EIGHT(p)                                                                              \
    s0 += (p)[0 * GROUP] ^ (p)[4 * GROUP];                                                         \
    s1 += (p)[1 * GROUP] ^ (p)[5 * GROUP];                                                         \
    s2 += (p)[2 * GROUP] ^ (p)[6 * GROUP];                                                         \
    s3 += (p)[3 * GROUP] ^ (p)[7 * GROUP];

// Caches: every group goes round and round a working set of `mask` + 1 vectors, each from its own
// starting point, so that one does not fetch for another. A GPU has so many groups that each would
// follow in the next one's tracks, so there each also has an odd stride of its own.
kernel void sweep(global const Vector* data, global Vector* out, int rounds, uint mask) {
    const uint blocks = (mask + 1) / (8 * GROUP);
    uint at = (uint)((ulong)get_group_id(0) * blocks / get_num_groups(0)) * (8 * GROUP);
    const uint stride = (GROUP > 1 ? 2 * (uint)get_group_id(0) + 1 : 1) * (8 * GROUP);
    Vector s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    for (int round = 0; round < rounds; ++round) {
        READ_EIGHT(data + at + get_local_id(0))
        at = (at + stride) & mask;
    }
    out[get_global_id(0)] = s0 + s1 + s2 + s3;
}

// Local memory: the same loop over 16 KiB of it, with no bank conflicts. The mask is an argument so
// that the compiler cannot see that the loads repeat.
kernel void scratch(global const Vector* data, global Vector* out, int rounds, uint mask) {
    local Vector tile[16384 / sizeof(Vector)];
    for (uint i = get_local_id(0); i <= mask; i += GROUP) {
        tile[i] = data[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint at = 0;
    Vector s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    for (int round = 0; round < rounds; ++round) {
        READ_EIGHT(tile + at + get_local_id(0))
        at = (at + 8 * GROUP) & mask;
    }
    out[get_global_id(0)] = s0 + s1 + s2 + s3;
}
