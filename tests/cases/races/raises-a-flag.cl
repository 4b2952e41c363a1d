// Several work-items may raise one flag.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    if (l % 3 == 0) {
        scratch[0] = 1; // warn: benign-race
    }
    if (i < n) {
        out[i] = in[i];
    }
}
