// out[i] is the sum of weights[j + RADIUS] * in[i + j], with zeros outside `in`. The host defines
// TYPE and RADIUS.
kernel void filter(global const TYPE* in, constant TYPE* weights, global TYPE* out, int n) {
    const int i = get_global_id(0);
    if (i >= n) {
        return;
    }
    TYPE sum = 0;
#pragma unroll
    for (int j = -RADIUS; j <= RADIUS; ++j) {
        if (i + j >= 0 && i + j < n) {
            sum += weights[j + RADIUS] * in[i + j];
        }
    }
    out[i] = sum;
}
