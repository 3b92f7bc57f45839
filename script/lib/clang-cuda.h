// What clang's CUDA headers lack, for clang-tidy.
template <class T>
__device__ void __stcs(T* to, T value);
