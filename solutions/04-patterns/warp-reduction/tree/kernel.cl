// The way of the last exercise, for comparison. It is right, but it misses the budgets.
#define GROUP_SIZE 64

// A candidate is a score in x and its column in y.
int2 better(int2 a, int2 b) {
    return a.x > b.x || (a.x == b.x && a.y < b.y) ? a : b;
}

kernel void findWinners(global const int* scores, global int* best, global int* winner, int rows,
                        int cols) {
    local int2 tree[GROUP_SIZE];
    const int me = get_local_id(0);
    const int row = get_group_id(0);

    int2 own = (int2)(INT_MIN, cols);
    for (int col = me; col < cols; col += GROUP_SIZE) {
        own = better(own, (int2)(scores[row * cols + col], col));
    }
    tree[me] = own;
    for (int distance = GROUP_SIZE / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < distance) {
            tree[me] = better(tree[me], tree[me + distance]);
        }
    }
    if (me == 0) {
        best[row] = tree[0].x;
        winner[row] = tree[0].y;
    }
}
