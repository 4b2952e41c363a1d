#include "args.h"

std::vector<DeviceInfo> listDevices() {
    std::vector<DeviceInfo> list;
    // TODO: add every device of every platform (about 18 lines).
    return list;
}

int chooseDevice(const std::vector<DeviceInfo>& devices, cl_ulong neededBytes) {
    // TODO: return the index of the best one that has enough memory (about 15 lines).
    return -1;
}
