// CUB's forms of gpu_algorithms.cu, with the 32-bit sizes that suit it best.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

cudaError_t sum(void* scratch, std::size_t& bytes, const float* values, float* total, int size) {
    return cub::DeviceReduce::Sum(scratch, bytes, values, total, size);
}

cudaError_t scan(void* scratch, std::size_t& bytes, const int* in, int* out, int size) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in, out, size);
}

cudaError_t sort(void* scratch, std::size_t& bytes, cub::DoubleBuffer<unsigned>& keys, int size) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, keys, size);
}
