// An unset member travels on.
typedef struct {
    float a, b;
} Pair;

float add(float x, float y) {
    return x + y;
}

kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    Pair pair;
    pair.a = 0;
    const Pair copy = pair; // expect: uninitialized-value
    if (i < n) {
        out[i] = add(in[i], copy.b);
    }
}
