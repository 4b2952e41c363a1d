// Each of 128 scores is compared with all of them, to find how many are higher. The group fetches
// 64 scores at a time into local memory, where every work-item reads each of them.
kernel void countHigher(global const int* scores, global int* higher) {
    local int batch[64];
    const int me = get_local_id(0);
    const int place = get_global_id(0);
    const int mine = scores[place];
    int count = 0;
    for (int first = 0; first < 128; first += 64) {
        batch[me] = scores[first + me];
        barrier(CLK_LOCAL_MEM_FENCE); // The batch is complete.
        for (int other = 0; other < 64; ++other) {
            count += batch[other] > mine;
        }
        barrier(CLK_LOCAL_MEM_FENCE); // Nobody needs it any more.
    }
    higher[place] = count;
}
