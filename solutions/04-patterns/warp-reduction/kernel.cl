#pragma OPENCL EXTENSION cl_khr_subgroups : enable

typedef struct {
    int score;
    int col;
} Candidate;

// Ties go by the column, so the order in which candidates meet makes no difference.
Candidate better(Candidate a, Candidate b) {
    const bool firstWins = a.score > b.score || (a.score == b.score && a.col < b.col);
    return firstWins ? a : b;
}

// Returns the best of the sub-group's candidates, in every lane. All of them must call it.
Candidate bestOfLanes(Candidate own) {
    for (uint distance = get_sub_group_size() / 2; distance > 0; distance /= 2) {
        const Candidate other = {sub_group_shuffle_xor(own.score, distance),
                                 sub_group_shuffle_xor(own.col, distance)};
        own = better(own, other);
    }
    return own;
}

// Each sub-group finds the largest score of a row, and the first column that holds it.
kernel void findWinners(global const int* scores, global int* best, global int* winner, int rows,
                        int cols) {
    const int lane = get_sub_group_local_id();
    const int firstRow = get_group_id(0) * get_num_sub_groups() + get_sub_group_id();

    // One pass on the engine. A device with wider sub-groups has fewer of them, and takes more.
    for (int row = firstRow; row < rows; row += get_num_groups(0) * get_num_sub_groups()) {
        Candidate own = {INT_MIN, cols}; // It loses to any real one.
        for (int col = lane; col < cols; col += get_sub_group_size()) {
            own = better(own, (Candidate){scores[row * cols + col], col});
        }
        own = bestOfLanes(own);
        if (lane == 0) {
            best[row] = own.score;
            winner[row] = own.col;
        }
    }
}
