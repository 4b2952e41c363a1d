/* OpenMP's pragmas are ignored, so its calls answer as for a team of one thread. */
#pragma once

#include <time.h>

static inline int omp_get_thread_num(void) {
    return 0;
}
static inline int omp_get_num_threads(void) {
    return 1;
}
static inline int omp_get_max_threads(void) {
    return 1;
}
static inline int omp_get_num_procs(void) {
    return 1;
}
static inline int omp_in_parallel(void) {
    return 0;
}
static inline void omp_set_num_threads(int count) {
    (void)count;
}
static inline void omp_set_dynamic(int isOn) {
    (void)isOn;
}

static inline double omp_get_wtime(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
