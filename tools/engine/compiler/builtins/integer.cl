// Integer functions.

// libclc 15 and 19 lack mad_hi.
#define MAD_HI_OF_WIDTH(N, T)                                                                      \
    OVERLOAD T##N mad_hi(T##N a, T##N b, T##N c) {                                                 \
        return mul_hi(a, b) + c;                                                                   \
    }
#define MAD_HI(T) MAD_HI_OF_WIDTH(, T) FOR_EACH_WIDTH(MAD_HI_OF_WIDTH, T)
FOR_EACH_INTEGER(MAD_HI)

// In libclc 15 and 19, zero less the lowest integer saturates at the wrong end.
#define SUB_SAT(T, lowest, highest)                                                                \
    SCALAR T sub_sat(T a, T b) {                                                                   \
        const T difference = (u##T)a - (u##T)b;                                                    \
        const bool overflows = (a < 0) != (b < 0) && (a < 0) != (difference < 0);                  \
        return !overflows ? difference : a < 0 ? lowest : highest;                                 \
    }                                                                                              \
    VECTORIZE_BINARY(T, sub_sat, T)
SUB_SAT(int, INT_MIN, INT_MAX)
SUB_SAT(long, LONG_MIN, LONG_MAX)

// libclc's is wrong when the product is near either end. This one adds in 128 bits.
SCALAR long mad_sat(long a, long b, long c) {
    const ulong product = (ulong)a * (ulong)b, low = product + (ulong)c;
    const long high = mul_hi(a, b) + (c >> 63) + (low < product);
    if (high == (long)low >> 63) {
        return low;
    }
    return high < 0 ? LONG_MIN : LONG_MAX;
}

#define MAD_SAT_OF_WIDTH(N, T)                                                                     \
    OVERLOAD T##N mad_sat(T##N a, T##N b, T##N c) {                                                \
        RETURN_COMPONENTS(N, T, mad_sat(a[i], b[i], c[i]));                                        \
    }
FOR_EACH_WIDTH(MAD_SAT_OF_WIDTH, long)
