// out[i] is the sum of weights[j + radius] * in[i + j] for j from -radius to radius, with zeros
// outside `in`.

// TODO: write `filter(in, weights, out, n)` for a type and a radius that the host chooses when it
// builds this file (about 14 lines).
