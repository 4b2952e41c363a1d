#define D 16          // Floats in a row of each matrix.
#define PARTS (D / 4) // The same in float4s: row r of q begins at q[r * PARTS].
#define GROUP 64      // Work-items in a group, each with one query.
#define TILE 16       // Keys between two barriers.

// out = softmax(q k^T / sqrt(D)) v, where the softmax is taken along each row.
kernel void attention(global const float4* q, global const float4* k, global const float4* v,
                      global float4* out, int queries, int keys) {
    local float4 tileK[TILE * PARTS];
    local float4 tileV[TILE * PARTS];
    const int row = get_global_id(0);

    // A work-item past the end still helps to load. It computes for the last query, in vain.
    float4 query[PARTS];
    float4 sum[PARTS];
    for (int p = 0; p < PARTS; ++p) {
        query[p] = q[min(row, queries - 1) * PARTS + p] / sqrt((float)D);
        sum[p] = 0.0f;
    }
    float top = -INFINITY; // The largest score so far. The weights in sum and total are against it.
    float total = 0.0f;

    for (int first = 0; first < keys; first += TILE) {
        for (int i = get_local_id(0); i < TILE * PARTS; i += GROUP) {
            const bool inside = first * PARTS + i < keys * PARTS;
            tileK[i] = inside ? k[first * PARTS + i] : (float4)(0.0f);
            tileV[i] = inside ? v[first * PARTS + i] : (float4)(0.0f);
        }
        barrier(CLK_LOCAL_MEM_FENCE); // The tiles are complete.

        float score[TILE];
        float newTop = top;
        for (int j = 0; j < TILE; ++j) {
            float4 products = 0.0f;
            for (int p = 0; p < PARTS; ++p) {
                products += query[p] * tileK[j * PARTS + p];
            }
            const float dotted = products.x + products.y + products.z + products.w;
            score[j] = first + j < keys ? dotted : -INFINITY; // Padding must weigh nothing.
            newTop = fmax(newTop, score[j]);
        }

        // One correction for the whole tile. A tile has a real key, so newTop is finite.
        const float shrink = exp(top - newTop);
        top = newTop;
        total *= shrink;
        for (int p = 0; p < PARTS; ++p) {
            sum[p] *= shrink;
        }
        for (int j = 0; j < TILE; ++j) {
            const float weight = exp(score[j] - top);
            total += weight;
            for (int p = 0; p < PARTS; ++p) {
                sum[p] += weight * tileV[j * PARTS + p];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE); // Everyone has finished with them.
    }
    for (int p = 0; p < PARTS && row < queries; ++p) {
        out[row * PARTS + p] = sum[p] / total;
    }
}
