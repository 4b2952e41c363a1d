// stage: speed
// finds: bad-launch
// says: OpenCL promises only 65536
kernel void run(constant float* in, global float* out, global float* scratch, int n) {
    if (get_global_id(0) < n) {
        out[get_global_id(0)] = in[get_global_id(0)];
    }
}
