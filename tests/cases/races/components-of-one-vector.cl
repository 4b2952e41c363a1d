// Neighbours own different components of one vector, which is no race.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local float2 pairs[32];
    if (l % 2 == 0) {
        pairs[l / 2].x = l;
        scratch[i] = pairs[l / 2].x;
    } else {
        pairs[l / 2].y = l;
    }
    if (i < n) {
        out[i] = in[i];
    }
}
