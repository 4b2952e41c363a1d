#define D 16          // Floats in a row of each matrix.
#define PARTS (D / 4) // The same in float4s: row r of q begins at q[r * PARTS].
#define GROUP 64      // Work-items in a group, each with one query.
#define TILE 16       // Keys between two barriers.

// out = softmax(q k^T / sqrt(D)) v, where the softmax is taken along each row.
kernel void attention(global const float4* q, global const float4* k, global const float4* v,
                      global float4* out, int queries, int keys) {
    // TODO: pass over k and v a tile at a time, with a running softmax (about 45 lines).
}
