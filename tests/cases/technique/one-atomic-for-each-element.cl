// Every work-item goes to one global counter.
// stage: technique
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    atomic_inc((global int*)scratch); // expect: atomic-contention
    if (i < n) {
        out[i] = in[i];
    }
}
