// Arrays: making them, moving them to and from the host, and computing with them as wholes.
#pragma once

#include <anylane/core/push_macros.hpp>

#include <anylane/algorithm/sort/missing.hpp>
#include <anylane/array/convolve.hpp>
#include <anylane/array/copy.hpp>
#include <anylane/array/cumulative.hpp>
#include <anylane/array/diff.hpp>
#include <anylane/array/frequencies.hpp>
#include <anylane/array/functions.hpp>
#include <anylane/array/histogram.hpp>
#include <anylane/array/item.hpp>
#include <anylane/array/join.hpp>
#include <anylane/array/make.hpp>
#include <anylane/array/matmul.hpp>
#include <anylane/array/member.hpp>
#include <anylane/array/numpy_functions.hpp>
#include <anylane/array/pad.hpp>
#include <anylane/array/print.hpp>
#include <anylane/array/products.hpp>
#include <anylane/array/reductions_into.hpp>
#include <anylane/array/repeat.hpp>
#include <anylane/array/resize.hpp>
#include <anylane/array/searching.hpp>
#include <anylane/array/slice.hpp>
#include <anylane/array/tapers.hpp>
#include <anylane/array/transfer.hpp>
#include <anylane/array/triangles.hpp>
#include <anylane/array/windows.hpp>
#include <anylane/core/version.hpp>
#include <anylane/runtime.hpp>

#include <anylane/core/pop_macros.hpp>
