// The peer of one_kernel.cpp: standard headers that such a library might use, and nothing else.
#include <complex>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>
