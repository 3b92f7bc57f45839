// The host's steady clock.
#pragma once

#include <anylane/core/types.hpp>

#include <ctime>

namespace anylane::detail {

ANYLANE_HOST Index nanoseconds_now() {
    std::timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return Index{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

}  // namespace anylane::detail
