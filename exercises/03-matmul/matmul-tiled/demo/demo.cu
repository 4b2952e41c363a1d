// Each of 128 scores is compared with all of them, to find how many are higher. The block fetches
// 64 scores at a time into shared memory, where every thread reads each of them.
__global__ void countHigher(const int* scores, int* higher) {
    __shared__ int batch[64];
    const int me = threadIdx.x;
    const int place = blockIdx.x * blockDim.x + threadIdx.x;
    const int mine = scores[place];
    int count = 0;
    for (int first = 0; first < 128; first += 64) {
        batch[me] = scores[first + me];
        __syncthreads(); // The batch is complete.
        for (int other = 0; other < 64; ++other) {
            count += batch[other] > mine;
        }
        __syncthreads(); // Nobody needs it any more.
    }
    higher[place] = count;
}

int main() {
    int values[128];
    for (int i = 0; i < 128; ++i) {
        values[i] = (37 * i + 11) % 128;
    }
    int *in, *out;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, 128 * sizeof(int));
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    countHigher<<<2, 64>>>(in, out);
    return cudaDeviceSynchronize();
}
