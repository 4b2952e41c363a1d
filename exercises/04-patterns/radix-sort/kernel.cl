#define DIGIT_BITS 4
#define DIGITS (1 << DIGIT_BITS)
#define GROUP_SIZE 64
#define PER_ITEM 8
#define TILE (GROUP_SIZE * PER_ITEM)

uint digitOf(uint key, int shift) {
    return (key >> shift) & (DIGITS - 1);
}

// Sets counts[digit * groups + group] to the number of keys with that digit in the group's tile.
kernel void countDigits(global const uint* keys, global uint* counts, int n, int shift) {
    // TODO: a histogram of the tile (about 14 lines).
}

// Moves the tile's pairs to their places. Those with one digit go, in their present order, to
// starts[digit * groups + group] and the places after it.
kernel void scatter(global const uint* keys, global const uint* values, global const uint* starts,
                    global uint* nextKeys, global uint* nextValues, int n, int shift) {
    // TODO: find each pair's place, and move it there (about 25 lines).
}
