// c[i] = a[i] + b[i] for every i below n.
kernel void vectorAdd(global const float* a, global const float* b, global float* c, int n) {
    const int i = get_global_id(0);

    // The test of i alone would be right. But only the last group can reach past the end, and
    // saying so lets a CPU run all the others with no test for each element.
    const int groupEnd = (get_group_id(0) + 1) * get_local_size(0);
    if (groupEnd <= n || i < n) {
        c[i] = a[i] + b[i];
    }
}
