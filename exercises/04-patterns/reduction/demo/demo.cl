// A knock-out between neighbours finds the highest of 64 scores. It is right, but after the first
// round most lanes of both warps are off.
kernel void knockOut(global const int* scores, global int* winner) {
    local int best[64];
    const int me = get_local_id(0);
    best[me] = scores[me];
    for (int gap = 1; gap < 64; gap *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE); // The last round is over.
        if (me % (2 * gap) == 0) {
            best[me] = max(best[me], best[me + gap]);
        }
    }
    if (me == 0) {
        *winner = best[0];
    }
}
