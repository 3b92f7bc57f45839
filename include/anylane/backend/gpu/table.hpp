// The table of the unit's vendor, if it has one: `VendorDriver`, `Vendor`, `VendorThread` and `VendorAtomics`.
#pragma once

#include <anylane/backend/gpu/box_copy.hpp>
#include <anylane/backend/gpu/grid.hpp>
#include <anylane/backend/threads.hpp>

#if ANYLANE_HAS_CUDA || ANYLANE_HAS_HIP
#include <anylane/backend/gpu/vendor.hpp>
#elif ANYLANE_HAS_SYCL
#include <anylane/backend/gpu/sycl.hpp>
#elif ANYLANE_HAS_VENDOR
#error "anylane: include this back end's table in backend/gpu/table.hpp"
#endif

#if ANYLANE_HAS_VENDOR
static_assert(static_cast<int>(anylane::detail::Vendor::backend) < anylane::detail::backend_count,
              "anylane: give this back end its texts in backend/info.hpp");
#endif
