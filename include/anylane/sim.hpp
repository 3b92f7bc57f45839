// The simulated GPUs, in a unit that is compiled for them.
#pragma once

#include <anylane/core/push_macros.hpp>

#include <anylane/core/unit.hpp>

#if ANYLANE_HAS_SIM && defined(_WIN32)
#error "anylane: the simulator does not run on Windows; leave out ANYLANE_SIM, or build on Linux, as under WSL"
#elif ANYLANE_HAS_SIM
#include <anylane/sim/table.hpp>
#endif

#include <anylane/core/pop_macros.hpp>
