#define GROUP 128

// OpenCL 1.2 has no atomic addition of floats.
void addAtomically(volatile global float* to, float value) {
    int seen = 0;
    int guess;
    do {
        guess = seen;
        seen = atomic_cmpxchg((volatile global int*)to, guess, as_int(as_float(guess) + value));
    } while (seen != guess);
}

// The last row that starts at or before the entry, which is never an empty one.
int rowOf(global const int* rowStart, int rows, int entry) {
    int low = 0;
    for (int high = rows; high - low > 1;) {
        const int middle = (low + high) / 2;
        if (rowStart[middle] <= entry) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

// y += A x, with a work-item for each entry. A group may hold many rows, or a part of one.
kernel void spmv(global const int* rowStart, global const int* columns, global const float* values,
                 global const float* x, global float* y, int rows, int entries) {
    local float partial[GROUP];
    const int id = get_local_id(0);
    const int i = get_global_id(0);
    const int row = rowOf(rowStart, rows, i);
    const int before = min(id, i - rowStart[row]); // Earlier entries of this row in this group.

    // A scan that does not reach back past the start of a row.
    float sum = i < entries ? values[i] * x[columns[i]] : 0.0f;
    for (int step = 1; step < GROUP; step *= 2) {
        partial[id] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (step <= before) {
            sum += partial[id - step];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < entries && (id == GROUP - 1 || i + 1 == rowStart[row + 1])) {
        addAtomically(y + row, sum);
    }
}
