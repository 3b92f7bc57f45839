// Sorts, and what builds on them: medians, quantiles, `top_k` and the `unique` family. `anylane.hpp` leaves this header
// out, since for a GPU it brings in CUB or rocPRIM, which are slow to compile.
#pragma once

#include <anylane/core/push_macros.hpp>

#include <anylane/algorithm/sort/in_place.hpp>
#include <anylane/array/quantile.hpp>
#include <anylane/array/sort.hpp>
#include <anylane/array/top_k.hpp>
#include <anylane/array/unique.hpp>

#include <anylane/core/pop_macros.hpp>
