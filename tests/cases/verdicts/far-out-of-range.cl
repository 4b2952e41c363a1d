// On a CPU this brings the process down; the engine names the line.
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    out[i + (1L << 40)] = 0; // expect: out-of-bounds
    if (i < n) {
        out[i] = in[i];
    }
}
