#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define TILE 512

// On the engine a sub-group has one tile. A device with wider sub-groups has fewer of them, so the
// kernels loop over the tiles.
int firstTile(void) {
    return get_group_id(0) * get_num_sub_groups() + get_sub_group_id();
}

int subGroupsInLaunch(void) {
    return get_num_groups(0) * get_num_sub_groups();
}

// Each sub-group counts the elements of a tile that pass, and writes that to counts[tile].
kernel void countKept(global const int* in, global int* counts, int threshold, int n) {
    const int lane = get_sub_group_local_id();
    for (int tile = firstTile(); tile * TILE < n; tile += subGroupsInLaunch()) {
        int kept = 0;
        for (int step = 0; step < TILE; step += get_sub_group_size()) {
            const int i = tile * TILE + step + lane;
            kept += sub_group_ballot_bit_count(sub_group_ballot(i < n && in[i] > threshold));
        }
        if (lane == 0) {
            counts[tile] = kept;
        }
    }
}

// Each sub-group writes the elements of a tile that pass to `out`, from starts[tile] on.
kernel void moveKept(global const int* in, global const int* starts, global int* out,
                     global int* count, int threshold, int n) {
    const int lane = get_sub_group_local_id();
    for (int tile = firstTile(); tile * TILE < n; tile += subGroupsInLaunch()) {
        int next = starts[tile]; // The first free place. All lanes agree on it.
        for (int step = 0; step < TILE; step += get_sub_group_size()) {
            const int i = tile * TILE + step + lane;
            const int value = i < n ? in[i] : threshold; // Beyond the end, a lane votes no.
            const bool passes = value > threshold;
            const uint4 votes = sub_group_ballot(passes);
            const int rank = sub_group_ballot_exclusive_scan(votes);
            if (passes) {
                out[next + rank] = value;
            }
            next += sub_group_ballot_bit_count(votes);
        }
        if (lane == 0 && (tile + 1) * TILE >= n) {
            *count = next;
        }
    }
}
