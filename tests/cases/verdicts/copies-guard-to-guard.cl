// The overrun copies one guard zone into another.
// stage: correctness
// finds: out-of-bounds
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    out[i] = in[i];
}
