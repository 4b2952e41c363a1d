// The kernel of exclusive_scan.h.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define SCAN_GROUP_SIZE 256

kernel void scanInOneGroup(global const int* in, global int* out, int n) {
    local int partSums[SCAN_GROUP_SIZE];
    const int width = get_sub_group_size();
    const int me = get_sub_group_local_id();
    const int part = get_sub_group_id();
    const int partLength = width * ((n - 1) / SCAN_GROUP_SIZE + 1);
    const int begin = part * partLength;
    const int end = min(begin + partLength, n);

    int sum = 0;
    for (int i = begin + me; i < end; i += width) {
        sum += in[i];
    }
    sum = sub_group_reduce_add(sum);
    if (me == 0) {
        partSums[part] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    int carry = 0;
    for (int earlier = me; earlier < part; earlier += width) {
        carry += partSums[earlier];
    }
    carry = sub_group_reduce_add(carry);
    for (int at = begin; at < end; at += width) {
        const int value = at + me < end ? in[at + me] : 0;
        const int through = carry + sub_group_scan_inclusive_add(value);
        if (at + me < end) {
            out[at + me] = through - value;
        }
        carry = sub_group_broadcast(through, width - 1);
    }
}
