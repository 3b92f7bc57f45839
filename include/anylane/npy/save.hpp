// save_npy.
#pragma once

#include <anylane/array/assign.hpp>
#include <anylane/npy/elements.hpp>
#include <anylane/npy/file.hpp>
#include <anylane/npy/pieces.hpp>

namespace anylane {
namespace detail::npy {
inline namespace ANYLANE_UNIT {

template <class T, int Rank>
void write_piece(const Queue& queue, const View<const T, Rank>& piece, OutputFile& file, Buffer& staging) {
    const T* host = piece.data();
    if (backend_of(queue.device()) == Backend::cpu && piece.is_contiguous() && find_place(host).is_on_host()) {
        queue.wait();
    } else {
        const View<T, Rank> room(staging.room_for<T>(piece.size()), piece.shape());
        detail::copy_views(queue, piece, room);
        host = room.data();
    }
    file.write(host, static_cast<std::size_t>(piece.size()) * sizeof(T));
}

inline void write_header(OutputFile& file, Type type, const Extents& shape) {
    const std::string header = format_header(type, shape);
    file.write(header.data(), header.size());
}

}  // namespace unit
}  // namespace detail::npy

inline namespace ANYLANE_UNIT {

/// Waits for `queue`, and writes an array, a view or an expression to a .npy file. If it throws, a file that was at
/// `path` is unchanged.
template <ArrayLike X>
void save_npy(const Queue& queue, const std::filesystem::path& path, const X& x) {
    namespace npy = detail::npy;
    using T = ElementOf<X>;
    constexpr npy::Type type = npy::type_of<T>();
    const Shape<X::rank> shape = x.shape();
    const detail::Call call{"save_npy", queue};
    detail::check_may_wait(call.name);
    detail::checked_size(call.name, queue.device().name(), shape, sizeof(T));
    // One call for all pieces, so that no other thread's write comes between two.
    const detail::Uses uses(call, x);
    queue.wait();

    npy::OutputFile file(call.name, path);
    npy::write_header(file, type, {{shape.begin(), shape.end()}});
    if (shape.product() == 0) return file.commit();
    const npy::Pieces<X::rank> pieces(shape, npy::contiguous_piece(shape, npy::piece_size<T>));
    npy::Buffer staging;
    for (Index number = 0; number < pieces.size(); ++number) {
        const Box<X::rank> box = pieces[number];
        if constexpr (DeviceRange<X> && !detail::StridedRange<X>) {
            npy::write_piece<T, X::rank>(queue, detail::view_of(x).subview(box), file, staging);
        } else {
            const auto piece = detail::dense(call, detail::remap(x, detail::box_at(box.origin, box.shape)));
            npy::write_piece<T, X::rank>(queue, piece.anylane_view(), file, staging);
        }
    }
    file.commit();
}

/// The same on its own queue.
template <ArrayLike X>
void save_npy(const std::filesystem::path& path, const X& x) {
    static_assert(!detail::ViewOrStrided<X>, "anylane: a view has no queue; write save_npy(queue, path, view)");
    detail::check_may_wait("save_npy");
    anylane::save_npy(detail::queue_of("save_npy", x), path, x);
}

/// Writes one number as a file of rank 0.
template <detail::NumericScalar T>
void save_npy(const std::filesystem::path& path, const T& value) {
    constexpr detail::npy::Type type = detail::npy::type_of<T>();
    detail::npy::OutputFile file("save_npy", path);
    detail::npy::write_header(file, type, {});
    file.write(&value, sizeof value);
    file.commit();
}

}  // namespace unit
}  // namespace anylane
