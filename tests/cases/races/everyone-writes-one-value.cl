// Harmless on a GPU, though PoCL has miscompiled it.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    local int first;
    first = get_group_id(0); // warn: benign-race
    scratch[i] = first;
    if (i < n) {
        out[i] = in[i];
    }
}
