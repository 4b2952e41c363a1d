// The least that shows a driver compiling and running a kernel.
kernel void mark(global int* p) {
    *p = 42;
}
