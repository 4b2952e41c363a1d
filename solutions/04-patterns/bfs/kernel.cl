#define GROUP 256
#define LANES 16      // Neighbouring work-items that share a vertex of the frontier.
#define CAPACITY 2048 // Of a group's queue.
#define UNSEEN (-1)

// Gives `level` to every unseen vertex that an edge from the frontier leads to, and appends it to
// `next`. The edges of vertex v are those from edgeStart[v] up to edgeStart[v + 1].
kernel void expand(global const int* edgeStart, global const int* targets,
                   global const int* frontier, int frontierSize, int level, global int* levels,
                   global int* next, global int* nextSize) {
    local int queue[CAPACITY];
    local int found; // It goes on counting when the queue is full.
    local int start; // Of this group's places in `next`.
    const int id = get_local_id(0);
    const int slot = get_global_id(0) / LANES;
    if (id == 0) {
        found = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // The vertices differ in degree, so no barrier here.
    if (slot < frontierSize) {
        const int vertex = frontier[slot];
        const int end = edgeStart[vertex + 1];
        for (int edge = edgeStart[vertex] + id % LANES; edge < end; edge += LANES) {
            const int target = targets[edge];
            // Of all that reach a vertex, only the first gets UNSEEN back.
            if (atomic_cmpxchg(&levels[target], UNSEEN, level) == UNSEEN) {
                const int place = atomic_inc(&found);
                if (place < CAPACITY) {
                    queue[place] = target;
                } else {
                    next[atomic_inc(nextSize)] = target;
                }
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int queued = min(found, CAPACITY);
    if (id == 0) {
        start = atomic_add(nextSize, queued);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = id; i < queued; i += GROUP) {
        next[start + i] = queue[i];
    }
}
