// Indexing a tile as one row stays inside it.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    local float tile[8][8];
    tile[0][l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[i] = tile[l / 8][l % 8];
    if (i < n) {
        out[i] = in[i];
    }
}
