#pragma OPENCL EXTENSION cl_khr_subgroups : enable

// Each sub-group finds the largest score of a row, and the first column that holds it.
kernel void findWinners(global const int* scores, global int* best, global int* winner, int rows,
                        int cols) {
    // TODO: find each lane's candidate, then the sub-group's with shuffles (about 25 lines).
}
