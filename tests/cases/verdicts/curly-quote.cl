// Pasted from slides.
// stage: build
// says: curly quote
kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    // clang-format off
printf(“hello”); // expect: compile-error
    // clang-format on
    if (i < n) {
        out[i] = in[i];
    }
}
