// Floating-point functions.

// libclc's ldexp flushes subnormal floats to zero, and for doubles it loses a NaN and overflows the
// sum of the exponents.
SCALAR double ldexp(double x, int n) {
    int exponent = 0;
    const double fraction = frexp(x, &exponent);
    const int total = clamp(exponent + clamp(n, -4000, 4000), -2000, 2000);
    // The first product is exact, so a subnormal result is rounded only once.
    const long first = total / 2, second = total - first;
    return fraction * as_double((1023 + first) << 52) * as_double((1023 + second) << 52);
}
SCALAR float ldexp(float x, int n) {
    return (float)(x * as_double((1023L + clamp(n, -400, 400)) << 52));
}
VECTORIZE_BINARY(double, ldexp, int)
VECTORIZE_BINARY(float, ldexp, int)
VECTORIZE_WITH_SCALAR(double, ldexp, int)
VECTORIZE_WITH_SCALAR(float, ldexp, int)

#define STIRLING_FROM 12

// Gamma(x) / x^(x - 1/2) by Stirling's series, which is exact to a double from STIRLING_FROM up.
static double stirlingFactor(double x) {
    const double t = 1 / (x * x);
    const double tail = -1.0 / 1680 + t * (1.0 / 1188 + t * (-691.0 / 360360 + t * (1.0 / 156)));
    const double series = (1.0 / 12 + t * (-1.0 / 360 + t * (1.0 / 1260 + t * tail))) / x;
    const double rootOfTwoPi = 2.5066282746310005024;
    return rootOfTwoPi * exp(series) * exp(-x);
}

// libclc takes exp(lgamma(x)), which is hundreds of ulp off for large x, where 16 are allowed.
SCALAR double tgamma(double x) {
    if (isnan(x) || (x < 0 && x == floor(x))) {
        return NAN;
    }
    if (fabs(x) >= STIRLING_FROM) {
        // Beyond 200 the result is infinite or zero. The power is taken in two halves, because it
        // overflows before the result does.
        const double y = fmin(fabs(x), 200.0), root = pow(y, y / 2 - 0.25);
        return x > 0 ? stirlingFactor(y) * root * root
                     : M_PI / (y * sinpi(x) * stirlingFactor(y) * root) / root;
    }
    // Gamma(x) = Gamma(x + n) / (x (x + 1) ... (x + n - 1))
    double product = 1;
    int n = 1;
    for (; x + n < STIRLING_FROM; ++n) {
        product *= x + n;
    }
    // The sum x + n is rounded. The slope of log Gamma, about log(y), makes up for what is lost.
    const double y = x + n, lost = x - (y - n);
    return stirlingFactor(y) * pow(y, y - 0.5) * (1 + lost * log(y - 0.5)) / product / x;
}
VECTORIZE_UNARY(double, tgamma, double)

// libclc's forms of these for floats flush subnormal numbers to zero, which the modelled GPUs do
// not. Its lgamma also has the wrong sign at minus infinity.
#define UNARY_IN_DOUBLE(name)                                                                      \
    OVERLOAD float name(float x) {                                                                 \
        return (float)name((double)x);                                                             \
    }                                                                                              \
    VECTORIZE_UNARY(float, name, float)
UNARY_IN_DOUBLE(erfc)
UNARY_IN_DOUBLE(exp)
UNARY_IN_DOUBLE(exp2)
UNARY_IN_DOUBLE(lgamma)
UNARY_IN_DOUBLE(tgamma)

#define BINARY_IN_DOUBLE(name, U, Wide)                                                            \
    OVERLOAD float name(float x, U y) {                                                            \
        return (float)name((double)x, (Wide)y);                                                    \
    }                                                                                              \
    VECTORIZE_BINARY(float, name, U)
BINARY_IN_DOUBLE(fmod, float, double)
BINARY_IN_DOUBLE(remainder, float, double)
BINARY_IN_DOUBLE(rootn, int, int)

// libclc 15 and 19 lack these overloads.
#define SMOOTHSTEP_OF_WIDTH(N, T)                                                                  \
    OVERLOAD T##N smoothstep(T low, T high, T##N x) {                                              \
        return smoothstep((T##N)low, (T##N)high, x);                                               \
    }
FOR_EACH_WIDTH(SMOOTHSTEP_OF_WIDTH, double)
