// c = a b, where a is m x k, b is k x n and c is m x n, all row-major.
// host.cpp builds one of two kernels: WIDTH, the floats in a register, is defined for a CPU.

#ifdef WIDTH

#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
#define VECTOR JOIN(float, WIDTH)
#define PANEL (VECTORS * WIDTH) // Columns in a register block; it has ROWS rows.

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
            local VECTOR* to = panels + VECTORS * (j / PANEL * depth + i);
            if (j + PANEL <= width) {
#pragma unroll
                for (int v = 0; v < VECTORS; ++v) {
                    FETCH(b + 4 * n + j + v * WIDTH);
                    to[v] = ((global const Loose*)(b + j))[v].value;
                }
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

// A step loads `vectors` vectors and ROWS scalars, and multiplies each with each.
static inline __attribute__((always_inline)) void addProducts(VECTOR sum[ROWS][VECTORS],
                                                              float strip[ROWS][DEPTH],
                                                              local const VECTOR* panel, int depth,
                                                              int vectors) {
#pragma unroll 4
    for (int i = 0; i < depth; ++i) {
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
#pragma unroll
            for (int v = 0; v < VECTORS; ++v) {
                if (v < vectors) {
                    sum[r][v] += strip[r][i] * panel[VECTORS * i + v];
                }
            }
        }
    }
}

// The block of c stays in ROWS * VECTORS registers.
WHOLE_REGISTERS void multiplyBlock(float strip[ROWS][DEPTH], local const VECTOR* panel, int depth,
                                   global float* c, int n, int height, int width, bool first) {
    VECTOR sum[ROWS][VECTORS];
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
#pragma unroll
        for (int v = 0; v < VECTORS; ++v) {
            sum[r][v] = 0.0f;
            FETCH(c + r * n + v * WIDTH);
        }
        FETCH(c + r * n + PANEL - 1);
    }
    if (width > PANEL / 2) {
        addProducts(sum, strip, panel, depth, VECTORS);
    } else { // Half of the last panel is padding.
        addProducts(sum, strip, panel, depth, VECTORS / 2);
    }
#pragma unroll
    for (int r = 0; r < ROWS; ++r) {
        global float* row = c + r * n;
#pragma unroll
        for (int v = 0; v < VECTORS; ++v) {
            if (r < height && width >= (v + 1) * WIDTH) {
                global Loose* to = (global Loose*)row + v;
                to->value = first ? sum[r][v] : sum[r][v] + to->value;
            } else if (r < height) {
                const VECTOR edge = sum[r][v];
                for (int x = v * WIDTH; x < width; ++x) {
                    row[x] = ((const float*)&edge)[x - v * WIDTH] + (first ? 0.0f : row[x]);
                }
            }
        }
    }
}

// A group is one work-item, and owns tileRows rows of an even share of the panels.
kernel void matmulCpu(global const float* a, global const float* b, global float* c, int m, int n,
                      int k, int tileRows, local VECTOR* panels) {
    const int top = get_global_id(1) * tileRows;
    const int allPanels = (n + PANEL - 1) / PANEL;
    const int left = get_global_id(0) * allPanels / get_global_size(0) * PANEL;
    const int right = (get_global_id(0) + 1) * allPanels / get_global_size(0) * PANEL;
    const int bottom = min(top + tileRows, m);
    const int width = min(right, n) - left;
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
                multiplyBlock(strip, panels + VECTORS * (j / PANEL * depth), depth,
                              c + row * n + left + j, n, bottom - row, width - j, t == 0);
            }
        }
    }
}

#else

#define SIDE 16  // Work-items along each side of a group.
#define TILE 128 // Elements of c along each side of a group's tile.
#define DEPTH 8  // Steps of k between two barriers. Each work-item loads a quad of a and one of b.

// Four elements of a row, from `col` on, with zeros for what lies outside the matrix. `col` is a
// multiple of 4. If `cols` is one too, the four are all inside, and aligned as a float4 must be.
float4 loadQuad(global const float* matrix, int rows, int cols, int row, int col) {
    if (row >= rows || col >= cols) {
        return 0.0f;
    }
    global const float* from = matrix + row * cols + col;
    if (cols % 4 == 0) {
        return *(global const float4*)from;
    }
    return (float4)(from[0], col + 1 < cols ? from[1] : 0.0f, col + 2 < cols ? from[2] : 0.0f,
                    col + 3 < cols ? from[3] : 0.0f);
}

// Stores those of the four elements that lie inside the matrix.
void storeQuad(float4 quad, global float* matrix, int rows, int cols, int row, int col) {
    if (row >= rows || col >= cols) {
        return;
    }
    global float* to = matrix + row * cols + col;
    if (cols % 4 == 0) {
        *(global float4*)to = quad;
        return;
    }
    const float parts[4] = {quad.x, quad.y, quad.z, quad.w};
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        if (col + i < cols) {
            to[i] = parts[i];
        }
    }
}

// A work-item computes 8x8 elements, as a 4x4 patch in each quarter of the tile. Neighbours then
// read neighbouring quads of local memory, which 8 columns side by side would not give.
kernel void matmulGpu(global const float* restrict a, global const float* restrict b,
                      global float* restrict c, int m, int n, int k) {
    // There are two of each tile: one is filled while the other is read. The tile of a is kept
    // transposed, so that four rows come in one load, and padded, so that it is stored without
    // bank conflicts.
    local float4 tileA[2][DEPTH][TILE / 4 + 1];
    local float4 tileB[2][DEPTH][TILE / 4];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int top = get_group_id(1) * TILE;
    const int left = get_group_id(0) * TILE;

    // The quads that this work-item brings in.
    const int id = y * SIDE + x;
    const int rowOfA = id / (DEPTH / 4);
    const int colOfA = id % (DEPTH / 4) * 4;
    const int rowOfB = id / (TILE / 4);
    const int quadOfB = id % (TILE / 4);
    float4 nextA = loadQuad(a, m, k, top + rowOfA, colOfA);
    float4 nextB = loadQuad(b, k, n, rowOfB, left + 4 * quadOfB);

    float4 sum[8][2] = {{0.0f}};
    for (int t = 0; t < k; t += DEPTH) {
        const int buffer = t / DEPTH % 2;
        ((local float*)tileA[buffer][colOfA])[rowOfA] = nextA.x;
        ((local float*)tileA[buffer][colOfA + 1])[rowOfA] = nextA.y;
        ((local float*)tileA[buffer][colOfA + 2])[rowOfA] = nextA.z;
        ((local float*)tileA[buffer][colOfA + 3])[rowOfA] = nextA.w;
        tileB[buffer][rowOfB][quadOfB] = nextB;
        // One barrier is enough: these tiles are next written two rounds on, after another one.
        barrier(CLK_LOCAL_MEM_FENCE);

        // Nothing needs these until the next round, so the arithmetic runs while they travel.
        nextA = loadQuad(a, m, k, top + rowOfA, t + DEPTH + colOfA);
        nextB = loadQuad(b, k, n, t + DEPTH + rowOfB, left + 4 * quadOfB);

#pragma unroll
        for (int i = 0; i < DEPTH; ++i) {
            const float4 a0 = tileA[buffer][i][y];
            const float4 a1 = tileA[buffer][i][y + SIDE];
            const float4 b0 = tileB[buffer][i][x];
            const float4 b1 = tileB[buffer][i][x + SIDE];
            const float fromA[8] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
#pragma unroll
            for (int r = 0; r < 8; ++r) {
                sum[r][0] += fromA[r] * b0;
                sum[r][1] += fromA[r] * b1;
            }
        }
    }

#pragma unroll
    for (int r = 0; r < 8; ++r) {
        const int row = top + r / 4 * (TILE / 2) + 4 * y + r % 4;
        storeQuad(sum[r][0], c, m, n, row, left + 4 * x);
        storeQuad(sum[r][1], c, m, n, row, left + TILE / 2 + 4 * x);
    }
}

#endif
