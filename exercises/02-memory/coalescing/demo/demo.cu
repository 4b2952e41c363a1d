// One warp reads 32 numbers, five times over. Only the distance between them changes.
__global__ void gather(const int* numbers, int* totals) {
    const int me = threadIdx.x;
    int total = numbers[me];   // Side by side
    total += numbers[65 + me]; // The same, but not from the start of a sector
    total += numbers[2 * me];  // Every second one
    total += numbers[8 * me];  // One from each sector
    total += numbers[100];     // The same one for all
    totals[me] = total;
}

int main() {
    int values[256];
    for (int i = 0; i < 256; ++i) {
        values[i] = i;
    }
    int *in, *out;
    cudaMalloc(&in, sizeof values);
    cudaMalloc(&out, 32 * sizeof(int));
    cudaMemcpy(in, values, sizeof values, cudaMemcpyHostToDevice);
    gather<<<1, 32>>>(in, out);
    return cudaDeviceSynchronize();
}
