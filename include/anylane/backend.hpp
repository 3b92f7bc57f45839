// The back ends that this unit is compiled for, but for the simulator.
#pragma once

#include <anylane/core/push_macros.hpp>

#include <anylane/backend/cpu/dispatch.hpp>
#include <anylane/backend/gpu/table.hpp>
#include <anylane/backend/intrinsics.hpp>

#include <anylane/core/pop_macros.hpp>
