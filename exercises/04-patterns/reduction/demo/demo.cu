// A knock-out between neighbours finds the highest of 64 scores. It is right, but after the first
// round most lanes of both warps are off.
__global__ void knockOut(const int* scores, int* winner) {
    __shared__ int best[64];
    const int me = threadIdx.x;
    best[me] = scores[me];
    for (int gap = 1; gap < 64; gap *= 2) {
        __syncthreads(); // The last round is over.
        if (me % (2 * gap) == 0) {
            best[me] = max(best[me], best[me + gap]);
        }
    }
    if (me == 0) {
        *winner = best[0];
    }
}

int main() {
    int values[64];
    for (int i = 0; i < 64; ++i) {
        values[i] = (37 * i + 11) % 100;
    }
    int *in, *out;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, 1 * sizeof(int));
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    knockOut<<<1, 64>>>(in, out);
    return cudaDeviceSynchronize();
}
