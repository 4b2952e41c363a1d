// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
// host.cpp builds one of two kernels: WIDTH, the floats in a register, is defined for a CPU.

#ifdef WIDTH

#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
#define VECTOR JOIN(float, WIDTH)
#define PANEL (2 * WIDTH) // Columns in a register block; it has ROWS rows.

// Asks for a cache line ahead of its use. OpenCL's own prefetch() may do nothing at all.
#if defined(__x86_64__) || defined(__aarch64__)
#define FETCH(p) __builtin_prefetch((const void*)(size_t)(p))
#else
#define FETCH(p) prefetch(p, 1)
#endif

// In a function that is not inlined, Clang gives a float16 two half-filled AVX-512 registers unless
// told otherwise, and the sums no longer fit.
#if defined(__clang__) && defined(__x86_64__) && WIDTH == 16
#define WHOLE_REGISTERS __attribute__((min_vector_width(512)))
#else
#define WHOLE_REGISTERS
#endif

// A vector that may lie at any float's address, so that it moves with one instruction.
typedef struct __attribute__((packed, aligned(4))) {
    VECTOR value;
} Loose;

// Copies depth x width elements of b into panels of PANEL columns, each contiguous, padded with
// zeros.
void packPanels(global const float* b, int n, int depth, int width, local VECTOR* panels) {
    for (int i = 0; i < depth; ++i, b += n) {
        for (int j = 0; j < width; j += PANEL) {
            FETCH(b + 4 * n + j);
            local VECTOR* to = panels + 2 * (j / PANEL * depth + i);
            if (j + PANEL <= width) {
                to[0] = ((global const Loose*)(b + j))[0].value;
                to[1] = ((global const Loose*)(b + j))[1].value;
            } else {
                for (int x = 0; x < PANEL; ++x) {
                    ((local float*)to)[x] = j + x < width ? b[j + x] : 0.0f;
                }
            }
        }
    }
}

// Copies height x depth elements of a into rows of DEPTH, where they cannot evict one another from
// the first-level cache as rows a power of two apart would. Missing rows repeat the last.
void packStrip(global const float* a, int k, int height, int depth, float strip[ROWS][DEPTH]) {
    for (int r = 0; r < ROWS; ++r) {
        global const float* row = a + min(r, height - 1) * k;
        for (int i = 0; i < depth; ++i) {
            strip[r][i] = row[i];
        }
    }
}

// The block of c stays in 2 * ROWS registers. A step loads two vectors and ROWS scalars for
// 2 * ROWS multiply-adds.
WHOLE_REGISTERS void multiplyBlock(float strip[ROWS][DEPTH], local const VECTOR* panel, int depth,
                                   global float* c, int n, int height, int width, bool first) {
    VECTOR sum[ROWS][2];
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        sum[r][0] = sum[r][1] = 0.0f;
        FETCH(c + r * n);
        FETCH(c + r * n + PANEL - 1);
    }
#pragma unroll 4
    for (int i = 0; i < depth; ++i) {
        const VECTOR left = panel[2 * i];
        const VECTOR right = panel[2 * i + 1];
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
            sum[r][0] += strip[r][i] * left;
            sum[r][1] += strip[r][i] * right;
        }
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        global float* row = c + r * n;
        if (r < height && width >= PANEL) {
            global Loose* to = (global Loose*)row;
            to[0].value = first ? sum[r][0] : sum[r][0] + to[0].value;
            to[1].value = first ? sum[r][1] : sum[r][1] + to[1].value;
        } else if (r < height) {
            const VECTOR edge[2] = {sum[r][0], sum[r][1]};
            for (int x = 0; x < width; ++x) {
                row[x] = ((const float*)edge)[x] + (first ? 0.0f : row[x]);
            }
        }
    }
}

// A group is one work-item, and owns tileRows x tileCols elements of c.
kernel void matmulCpu(global const float* a, global const float* b, global float* c, int m, int n,
                      int k, int tileRows, int tileCols, local VECTOR* panels) {
    const int top = get_global_id(1) * tileRows;
    const int left = get_global_id(0) * tileCols;
    const int bottom = min(top + tileRows, m);
    const int width = min(tileCols, n - left);
    const int passes = (k + DEPTH - 1) / DEPTH;
    const int step = (k + passes - 1) / passes;

    float strip[ROWS][DEPTH];
    for (int t = 0; t < k; t += step) {
        const int depth = min(step, k - t);
        packPanels(b + t * n + left, n, depth, width, panels);
        for (int row = top; row < bottom; row += ROWS) {
            packStrip(a + row * k + t, k, bottom - row, depth, strip);
            for (int j = 0, fetched = 0; j < width; j += PANEL) {
                // A part of the next strip, so that it has arrived when its turn comes.
                for (; fetched * width < (j + PANEL) * depth; fetched += 16) {
                    for (int r = ROWS; r < 2 * ROWS; ++r) {
                        FETCH(a + (row + r) * k + t + fetched);
                    }
                }
                multiplyBlock(strip, panels + 2 * (j / PANEL * depth), depth,
                              c + row * n + left + j, n, bottom - row, width - j, t == 0);
            }
        }
    }
}

#else

#define SIDE 16  // Work-items along each side of a group.
#define DEPTH 16 // Steps of k between two barriers.
#define ROWS 8   // A work-item computes ROWS x 4 elements.

// A 16x16 group computes 128x64 elements. Loads are clamped to the matrix instead of guarded: what
// lies beyond m or n is computed and never stored, so only the steps beyond k need zeros.
kernel void matmulGpu(global const float* a, global const float* b, global float* c, int m, int n,
                      int k) {
    local float4 tileA[SIDE * ROWS][DEPTH / 4];
    local float4 tileB[DEPTH][SIDE];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int top = get_group_id(1) * SIDE * ROWS;
    const int left = get_group_id(0) * SIDE * 4;

    float4 sum[ROWS] = {0.0f};
    for (int t = 0; t < k; t += DEPTH) {
#pragma unroll
        for (int r = y; r < SIDE * ROWS; r += SIDE) {
            ((local float*)tileA[r])[x] = t + x < k ? a[min(top + r, m - 1) * k + t + x] : 0.0f;
        }
#pragma unroll
        for (int j = x; j < SIDE * 4; j += SIDE) {
            ((local float*)tileB[y])[j] = t + y < k ? b[(t + y) * n + min(left + j, n - 1)] : 0.0f;
        }
        barrier(CLK_LOCAL_MEM_FENCE); // The tiles are complete.
#pragma unroll
        for (int q = 0; q < DEPTH / 4; ++q) {
            const float4 b0 = tileB[4 * q][x], b1 = tileB[4 * q + 1][x];
            const float4 b2 = tileB[4 * q + 2][x], b3 = tileB[4 * q + 3][x];
#pragma unroll
            for (int r = 0; r < ROWS; ++r) {
                const float4 v = tileA[y + r * SIDE][q];
                sum[r] = sum[r] + v.x * b0 + v.y * b1 + v.z * b2 + v.w * b3;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE); // Everyone has finished with them.
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        const int row = top + y + r * SIDE;
        const int col = left + 4 * x;
        const float parts[4] = {sum[r].x, sum[r].y, sum[r].z, sum[r].w};
        for (int j = 0; j < 4 && row < m && col + j < n; ++j) {
            c[row * n + col + j] = parts[j];
        }
    }
}

#endif
