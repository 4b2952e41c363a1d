// One warp reads 32 numbers, five times over. Only the distance between them changes.
kernel void gather(global const int* numbers, global int* totals) {
    const int me = get_local_id(0);
    int total = numbers[me];   // Side by side
    total += numbers[65 + me]; // The same, but not from the start of a sector
    total += numbers[2 * me];  // Every second one
    total += numbers[8 * me];  // One from each sector
    total += numbers[100];     // The same one for all
    totals[me] = total;
}
