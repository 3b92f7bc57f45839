// The tests that the device's optimiser bears on most. The suites run unoptimised, where sub-groups are emulated.
#include "axis/bits.cpp"           // NOLINT(bugprone-suspicious-include)
#include "kernel/collectives.cpp"  // NOLINT(bugprone-suspicious-include)
