#include "args.h"

constexpr int tileSize = 16;

// shifted[row][col] = in[row][col] + weights[col]
__global__ void shift(const float* in, const float* weights, float* shifted, int rows, int cols) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) {
        const int from = row * cols + col;
        shifted[row * cols + col] = in[from] + weights[col];
    }
}

// mirrored[row][col] = in[row][cols - 1 - col]
__global__ void mirror(const float* in, float* mirrored, int rows, int cols) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) {
        mirrored[row * cols + col] = in[row * cols + cols - 1 - col];
    }
}

// slopes[row][col] = in[row][col + 1] - in[row][col], or 0 in the last column
__global__ void slope(const float* in, float* slopes, int rows, int cols) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) {
        const int i = row * cols + col;
        slopes[i] = col + 1 < cols ? in[i + 1] - in[i] : 0.0f;
    }
}

// scaled[row][col] = in[row][col] * weights[col]. A block's first row loads its weights.
__global__ void scale(const float* in, const float* weights, float* scaled, int rows, int cols) {
    __shared__ float factors[tileSize];
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    const int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (threadIdx.y == 0 && col < cols) {
        factors[threadIdx.x] = weights[col];
    }
    __syncthreads();
    if (row < rows && col < cols) {
        scaled[row * cols + col] = in[row * cols + col] * factors[threadIdx.x];
    }
}

// sums[col] = the sum of in[row][col] over all rows
__global__ void sumColumns(const float* in, float* sums, int rows, int cols) {
    const int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col < cols) {
        float total = 0.0f;
        for (int row = 0; row < rows; ++row) {
            total += in[row * cols + col];
        }
        sums[col] = total;
    }
}

// dots[row] = the sum of in[row][col] * weights[col] over all columns. A block shares the weights,
// tileSize at a time.
__global__ void dotRows(const float* in, const float* weights, float* dots, int rows, int cols) {
    __shared__ float tile[tileSize];
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    const int lane = threadIdx.x;
    float sum = 0.0f;
    for (int first = 0; first < cols; first += tileSize) {
        const int count = min(tileSize, cols - first);
        if (lane < count) {
            tile[lane] = weights[first + lane];
        }
        __syncthreads();
        if (row < rows) {
            for (int k = 0; k < count; ++k) {
                sum += in[row * cols + first + k] * tile[k];
            }
        }
        __syncthreads(); // All have used this tile before any loads the next.
    }
    if (row < rows) {
        dots[row] = sum;
    }
}

void solve(const Args& args) {
    const int rows = args.rows;
    const int cols = args.cols;
    const int blocksDown = (rows + tileSize - 1) / tileSize;
    const int blocksAcross = (cols + tileSize - 1) / tileSize;

    // A thread for each element. x runs along the columns.
    const dim3 threads(tileSize, tileSize);
    const dim3 blocks(blocksAcross, blocksDown);
    shift<<<blocks, threads>>>(args.in, args.weights, args.shifted, rows, cols);
    mirror<<<blocks, threads>>>(args.in, args.mirrored, rows, cols);
    slope<<<blocks, threads>>>(args.in, args.slopes, rows, cols);
    scale<<<blocks, threads>>>(args.in, args.weights, args.scaled, rows, cols);

    // A thread for each column or row.
    sumColumns<<<blocksAcross, tileSize>>>(args.in, args.sums, rows, cols);
    dotRows<<<blocksDown, tileSize>>>(args.in, args.weights, args.dots, rows, cols);
}
