// Sums have the same bits on the portable set as everywhere. Their code is the same for RISC-V, so SVE alone runs it.
#if defined(__ARM_FEATURE_SVE_BITS)
#include "axis/bits.cpp"  // NOLINT(bugprone-suspicious-include)
#endif
