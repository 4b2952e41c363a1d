#define GROUP 256
#define LANES 16      // Neighbouring work-items that share a vertex of the frontier.
#define CAPACITY 2048 // Of a group's queue.
#define UNSEEN (-1)

// Gives `level` to every unseen vertex that an edge from the frontier leads to, and appends it to
// `next`. The edges of vertex v are those from edgeStart[v] up to edgeStart[v + 1].
kernel void expand(global const int* edgeStart, global const int* targets,
                   global const int* frontier, int frontierSize, int level, global int* levels,
                   global int* next, global int* nextSize) {
    // TODO: claim vertices into the group's queue, then move that to `next` (about 35 lines).
}
