// One warp fills a table in local memory, and then looks up 32 entries, five times over.
kernel void lookUp(global const int* entries, global int* totals) {
    local int table[288];
    const int me = get_local_id(0);
    for (int entry = me; entry < 288; entry += 32) {
        table[entry] = entries[entry];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int total = table[me];  // Each from a bank of its own
    total += table[2 * me]; // Two words from every second bank
    total += table[8 * me]; // Eight words from each of four banks
    total += table[9 * me]; // Further apart still, and yet no two share a bank
    total += table[40];     // One word for all
    totals[me] = total;
}
