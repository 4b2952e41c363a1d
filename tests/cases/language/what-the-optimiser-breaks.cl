// An inline function with restrict, and idioms that an optimiser would turn into intrinsics.
inline void move(global const float* restrict from, global float* restrict to) {
    *to = *from;
}

kernel void run(global const float* in, global float* out, global float* scratch, int n) {
    const int i = get_global_id(0);
    const uint bits = i;
    const uint saturated = bits > 5 ? bits - 5 : 0;
    const uint rotated = (bits << 3) | (bits >> 29);
    scratch[i] = saturated + rotated + sub_sat(bits, 5u) + rotate(bits, 3u);
    if (i < n) {
        move(in + i, out + i);
    }
}
