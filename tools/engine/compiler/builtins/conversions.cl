// Integers to floating point, rounded toward zero or down. libclc rounds to the nearest and
// converts back to see which way it went, which fails near the largest integer.

#define DIRECTED_CONVERSIONS(R, digits, T)                                                         \
    SCALAR R convert_##R##_rtz(T x) {                                                              \
        const ulong magnitude = x < 0 ? -(ulong)x : (ulong)x;                                      \
        const int dropped = max(0, 64 - (int)clz(magnitude) - digits);                             \
        const R kept = (R)(magnitude >> dropped << dropped);                                       \
        return x < 0 ? -kept : kept;                                                               \
    }                                                                                              \
    SCALAR R convert_##R##_rtn(T x) {                                                              \
        const R truncated = convert_##R##_rtz(x);                                                  \
        return (T)truncated > x ? nextafter(truncated, (R)-INFINITY) : truncated;                  \
    }                                                                                              \
    FOR_EACH_WIDTH(DIRECTED_CONVERSIONS_OF_WIDTH, R, T)

#define DIRECTED_CONVERSIONS_OF_WIDTH(N, R, T)                                                     \
    OVERLOAD R##N convert_##R##N##_rtz(T##N x) {                                                   \
        RETURN_COMPONENTS(N, R, convert_##R##_rtz(x[i]));                                          \
    }                                                                                              \
    OVERLOAD R##N convert_##R##N##_rtn(T##N x) {                                                   \
        RETURN_COMPONENTS(N, R, convert_##R##_rtn(x[i]));                                          \
    }

DIRECTED_CONVERSIONS(float, FLT_MANT_DIG, int)
DIRECTED_CONVERSIONS(float, FLT_MANT_DIG, uint)
DIRECTED_CONVERSIONS(float, FLT_MANT_DIG, long)
DIRECTED_CONVERSIONS(float, FLT_MANT_DIG, ulong)
DIRECTED_CONVERSIONS(double, DBL_MANT_DIG, long)
DIRECTED_CONVERSIONS(double, DBL_MANT_DIG, ulong)
