// What engine_requests.cpp launches. Each takes another kind of argument, and guards nothing.
kernel void copy(global int* out, global const int* in, int shift) {
    out[get_global_id(0) + shift] = in[get_global_id(1)];
}

kernel void tile(global int* out, constant int* in, int shift, local int* shared) {
    shared[get_local_id(0)] = in[shift];
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(out, shared[get_local_size(0) - 1]);
}

kernel void sample(global float4* out, read_only image2d_t in, int shift) {
    const sampler_t sampler = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    out[get_global_id(0)] = read_imagef(in, sampler, (float2)(get_global_id(0), shift));
}
