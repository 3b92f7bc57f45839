// Arrays and views to and from DLPack, with no copy. It needs <dlpack/dlpack.h>, of version 1.0 or later.
#pragma once

#include <anylane/core/push_macros.hpp>

#include <anylane/array.hpp>
#include <anylane/interop/dlpack/export.hpp>
#include <anylane/interop/dlpack/import.hpp>

#include <anylane/core/pop_macros.hpp>
