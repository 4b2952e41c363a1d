// Less usual control flow, and the old pragma.
#pragma OPENCL EXTENSION cl_amd_printf : enable

kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const int l = get_local_id(0);
    float factor;
    switch (l % 3) {
    case 0:
        factor = 1;
        break;
    default:
        factor = 1;
        goto done;
    }
done:
    if (i == 0) {
        printf("%s %f\n", "factor", factor);
    }
    if (i < n) {
        out[i] = in[i] * factor;
    }
}
