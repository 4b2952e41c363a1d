#define D 16
#define GROUP 64
#define TILE 16

// The lab sheet's recurrence as it stands: one key at a time, and no padding.
kernel void attention(global const float* q, global const float* k, global const float* v,
                      global float* out, int queries, int keys) {
    local float tileK[TILE * D];
    local float tileV[TILE * D];
    const int row = get_global_id(0);

    float query[D];
    float sum[D];
    for (int c = 0; c < D; ++c) {
        query[c] = q[min(row, queries - 1) * D + c];
        sum[c] = 0.0f;
    }
    float top = -INFINITY;
    float total = 0.0f;

    for (int first = 0; first < keys; first += TILE) {
        const int count = min(TILE, keys - first);
        for (int i = get_local_id(0); i < count * D; i += GROUP) {
            tileK[i] = k[first * D + i];
            tileV[i] = v[first * D + i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < count && row < queries; ++j) {
            float score = 0.0f;
            for (int c = 0; c < D; ++c) {
                score += query[c] * tileK[j * D + c];
            }
            score /= sqrt((float)D);
            const float newTop = fmax(top, score);
            const float shrink = exp(top - newTop);
            const float weight = exp(score - newTop);
            top = newTop;
            total = total * shrink + weight;
            for (int c = 0; c < D; ++c) {
                sum[c] = sum[c] * shrink + weight * tileV[j * D + c];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int c = 0; c < D && row < queries; ++c) {
        out[row * D + c] = sum[c] / total;
    }
}
