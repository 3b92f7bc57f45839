// load_npy. The host converts and transposes, so it needs no kernel.
#pragma once

#include <anylane/array/array.hpp>
#include <anylane/npy/elements.hpp>
#include <anylane/npy/file.hpp>
#include <anylane/npy/pieces.hpp>

namespace anylane {
namespace detail::npy {
inline namespace ANYLANE_UNIT {

// A file's elements as one type. The constructor makes every check.
class Reader {
public:
    Reader(const fs::path& path, Type wanted, int rank, Convert (*conversion)(Type))
        : file_("load_npy", path), wanted_(wanted) {
        const std::string& where = file_.where();
        const Preamble preamble = parse_preamble(text_at(0, smaller<Index>(longest_preamble, file_.size())), where);
        start_ = static_cast<Index>(preamble.begin + preamble.length);
        if (start_ > file_.size()) fail(where, "the file is truncated within its header");
        header_ = HeaderParser(text_at(static_cast<Index>(preamble.begin), static_cast<Index>(preamble.length)), where)
                      .parse();

        Extents& shape = header_.shape;
        if (shape.empty() && rank == 1) shape.push_back(1);
        if (static_cast<int>(shape.size()) != rank)
            fail(where, "its shape ", shape, " has the rank ", shape.size(), ", not ", rank);
        convert_ = conversion(header_.type);
        if (convert_ == nullptr)
            fail(where, "it holds ", header_.type, ", which does not convert to ", wanted,
                 " without loss; load it as its own type, and then cast it");

        Index bytes = header_.type.bytes;
        Index bound = wanted.bytes;
        for (const Index extent : shape) {
            if (__builtin_mul_overflow(bound, larger<Index>(extent, 1), &bound))
                fail(where, "the shape ", shape, " is too large for 64 bits");
            bytes *= extent;
        }
        if (bytes > file_.size() - start_)
            fail(where, "the file is truncated, or its shape is wrong: ", header_.type, " of the shape ", shape,
                 " takes ", bytes, " bytes, and it has ", file_.size() - start_);
    }

    const Header& header() const { return header_; }

    // Reads `count` elements, from the `first` in the file's order.
    void read(Index first, Index count, void* to) {
        const Type type = header_.type;
        const bool converts = type != wanted_ || type.kind == 'b';
        if (!converts && !header_.is_swapped) return file_.read(start_ + first * type.bytes, to, count * type.bytes);

        const Index most = (Index{128} << 10) / type.bytes;  // so that the passes find them in a cache
        for (Index done = 0; done < count; done += most) {
            const Index bytes = smaller(most, count - done) * type.bytes;
            const Index parts = bytes / type.part().bytes;
            char* const next = static_cast<char*>(to) + done * wanted_.bytes;
            char* const raw = converts ? raw_.room_for<char>(bytes) : next;
            file_.read(start_ + (first + done) * type.bytes, raw, bytes);
            if (header_.is_swapped) reverse_bytes(raw, parts, type.part().bytes);
            if (converts) convert_(raw, next, parts, wanted_.kind == 'c' && type.kind != 'c');
        }
    }

private:
    std::string text_at(Index offset, Index bytes) {
        std::string text(static_cast<std::size_t>(bytes), ' ');
        file_.read(offset, text.data(), bytes);
        return text;
    }

    InputFile file_;
    Type wanted_;
    Header header_;
    Index start_ = 0;
    Convert convert_ = nullptr;
    Buffer raw_;
};

template <int Rank>
Shape<Rank> reversed(const Shape<Rank>& shape) {
    Shape<Rank> result{};
    for (int axis = 0; axis < Rank; ++axis) result[axis] = shape[Rank - 1 - axis];
    return result;
}

// A file in Fortran order is a series of slabs, one for each index of the array's last axis. A piece takes the same
// run from this many slabs or more, so that it fills whole cache lines of the array.
inline constexpr Index slabs_at_once = 64;

template <class T, int Rank>
Shape<Rank> fortran_piece(const Shape<Rank>& shape) {
    Shape<Rank> slab = npy::reversed(shape);
    const Index slabs = std::exchange(slab[0], 1);
    Shape<Rank> piece = npy::contiguous_piece(slab, piece_size<T> / smaller(slabs, slabs_at_once));
    piece[0] = smaller(slabs, piece_size<T> / piece.product());
    return npy::reversed(piece);
}

// Reads the piece at `origin` of an array of `shape` into `to`.
template <class T, int Rank>
void read_fortran(Reader& reader, const Shape<Rank>& shape, const Point<Rank>& origin, const View<T, Rank>& to,
                  Buffer& buffer) {
    const auto in_file = Layout<Rank>::dense(npy::reversed(shape));
    const Layout<Rank> in_memory{0, npy::reversed(to.pitches())};
    const Shape<Rank> piece = npy::reversed(to.shape());
    const Index first = in_file.offset(npy::reversed(origin));
    const Index run = piece.product() / piece[0];

    // Long runs are padded, since at a pitch of a power of two they would share the sets of a cache.
    const bool is_one_read = run == in_file.strides[0] && run < 1024;
    const Index pitch = is_one_read ? run : run + 64 / Index{sizeof(T)};
    T* const runs = buffer.room_for<T>(piece[0] * pitch);
    if (is_one_read) reader.read(first, piece.product(), runs);
    else
        for (Index slab = 0; slab < piece[0]; ++slab)
            reader.read(first + slab * in_file.strides[0], run, runs + slab * pitch);

    for (Index slab = 0; slab < piece[0]; slab += slabs_at_once) {
        const Index count = smaller(slabs_at_once, piece[0] - slab);
        Point<Rank> point{};
        for (Index i = 0; i < run; ++i, detail::advance<Rank>(point, piece)) {
            T* const row = to.data() + in_memory.offset(point) + slab;
            for (Index k = 0; k < count; ++k) row[k] = runs[(slab + k) * pitch + i];
        }
    }
}

}  // namespace unit
}  // namespace detail::npy

inline namespace ANYLANE_UNIT {

/// A new array with the contents of a .npy file, whose rank is `Rank` and whose every possible element is a `T`. A file
/// of rank 0 gives the shape (1). The file has been read on return.
template <Element T, int Rank = 1>
Array<T, Rank> load_npy(const Queue& queue, const std::filesystem::path& path) {
    namespace npy = detail::npy;
    if (detail::this_thread.recorder != nullptr)
        detail::refuse_in_node("load_npy", "the file would be read once, and not in every run; load before the node");
    npy::Reader reader(path, npy::type_of<T>(), Rank, npy::conversion_to<T>);
    Shape<Rank> shape{};
    for (int axis = 0; axis < Rank; ++axis) shape[axis] = reader.header().shape[static_cast<std::size_t>(axis)];
    Array<T, Rank> array(queue, shape);
    if (array.size() == 0) return array;

    // No work is pending on a CPU's new array, so the host may write it at once.
    const bool is_on_host = detail::backend_of(queue.device()) == Backend::cpu;
    const bool is_fortran = Rank > 1 && reader.header().is_fortran;
    const npy::Pieces<Rank> pieces(shape, is_fortran   ? npy::fortran_piece<T>(shape)
                                          : is_on_host ? shape
                                                       : npy::contiguous_piece(shape, npy::piece_size<T>));
    npy::Buffer staging;
    npy::Buffer runs;
    for (Index number = 0; number < pieces.size(); ++number) {
        const Box<Rank> box = pieces[number];
        const View<T, Rank> target = array.anylane_view().subview(box);
        const View<T, Rank> host = is_on_host ? target : View<T, Rank>(staging.room_for<T>(target.size()), box.shape);
        if (is_fortran) npy::read_fortran(reader, shape, box.origin, host, runs);
        else reader.read(detail::Layout<Rank>::dense(shape).offset(box.origin), host.size(), host.data());
        if (!is_on_host) detail::copy_views(queue, host, target);
    }
    return array;
}

}  // namespace unit
}  // namespace anylane
