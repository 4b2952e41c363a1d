// c[i] = a[i] + b[i] for every i below n.
kernel void vectorAdd(global const float* a, global const float* b, global float* c, int n) {
    // TODO: add one element in each work-item (about 4 lines).
}
