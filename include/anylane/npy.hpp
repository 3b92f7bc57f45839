// NumPy's .npy files. `anylane.hpp` leaves this header out, since <filesystem> is slow to compile.
#pragma once

#include <anylane/core/push_macros.hpp>

#include <anylane/array.hpp>
#include <anylane/npy/load.hpp>
#include <anylane/npy/save.hpp>

#include <anylane/core/pop_macros.hpp>
