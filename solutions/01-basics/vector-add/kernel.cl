// c[i] = a[i] + b[i] for every i below n.
kernel void vectorAdd(global const float* a, global const float* b, global float* c, int n) {
    const int i = get_global_id(0);
    if (i < n) {
        c[i] = a[i] + b[i];
    }
}
