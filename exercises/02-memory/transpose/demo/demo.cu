// One warp fills a table in shared memory, and then looks up 32 entries, five times over.
__global__ void lookUp(const int* entries, int* totals) {
    __shared__ int table[288];
    const int me = threadIdx.x;
    for (int entry = me; entry < 288; entry += 32) {
        table[entry] = entries[entry];
    }
    __syncthreads();
    int total = table[me];  // Each from a bank of its own
    total += table[2 * me]; // Two words from every second bank
    total += table[8 * me]; // Eight words from each of four banks
    total += table[9 * me]; // Further apart still, and yet no two share a bank
    total += table[40];     // One word for all
    totals[me] = total;
}

int main() {
    int values[288];
    for (int i = 0; i < 288; ++i) {
        values[i] = i;
    }
    int *in, *out;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, 32 * sizeof(int));
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    lookUp<<<1, 32>>>(in, out);
    return cudaDeviceSynchronize();
}
