// What CUDA's headers ask for, and OpenCL has not.

OVERLOAD float convert_from_half(ushort bits) {
    return fromHalf(bits);
}

OVERLOAD ushort convert_to_half(double x, int rounding) {
    return toHalf(x, (enum Rounding)rounding);
}

// Newton's method on the logarithm of erfc, which is concave, so that it converges from anywhere.
SCALAR double erfcinv(double y) {
    const double tail = y > 1 ? 2 - y : y;
    double x = tail > 0 ? sqrt(-log(tail)) : tail == 0 ? INFINITY : NAN;
    for (int step = 0; step < 8 && isfinite(x) && erfc(x) > 0; ++step) {
        x += log(erfc(x) / tail) * erfc(x) / (M_2_SQRTPI * exp(-x * x));
    }
    return y > 1 ? -x : x;
}

// Near zero, 1 - y has lost digits, which one more step wins back.
SCALAR double erfinv(double y) {
    const double x = copysign(erfcinv(1 - fabs(y)), y);
    return fabs(y) < 0.5 ? x - (erf(x) - y) / (M_2_SQRTPI * exp(-x * x)) : x;
}
