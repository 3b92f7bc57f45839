// Array: the one owner of memory.
#pragma once

#include <anylane/array/indexable.hpp>
#include <anylane/array/ordering.hpp>
#include <anylane/runtime/copy.hpp>

namespace anylane {

/// Dense memory on a queue's device. A value like `std::vector`: a copy is deep and a move is cheap. It may be dropped
/// while work on it is pending, on any queue that it was passed to.
template <Element T, int Rank = 1>
class Array : public detail::lazy::Indexable<Array<T, Rank>> {
    static_assert(!std::is_const_v<T>, "anylane: write const Array<T>, not Array<const T>");
    static_assert(alignof(T) <= detail::memory_alignment, "anylane: an array is aligned to 256 bytes, and no more");

public:
    using value_type = T;
    using anylane_owns_memory = std::true_type;
    static constexpr int rank = Rank;

    /// Empty, and with no queue, like an array that was moved from.
    Array() = default;

    /// Uninitialised.
    ANYLANE_HOST Array(const Queue& queue, const Shape<Rank>& shape, Memory kind = Memory::device) : shape_(shape) {
        const Index size = detail::checked_size("Array", queue.device().name(), shape, sizeof(T));
        state_ = detail::allocate(queue, size * Index{sizeof(T)}, kind);
    }

    /// Copies on the queue of `other`, which becomes this array's too.
    ANYLANE_HOST Array(const Array& other) : Array() {
        if (!other.state_) return;
        *this = Array(other.queue(), other.shape_, other.memory());
        anylane::copy(queue(), other, *this);
    }

    ANYLANE_HOST Array(Array&& other) noexcept
        : state_(std::move(other.state_)), shape_(std::exchange(other.shape_, Shape<Rank>{})) {}

    /// Evaluates an expression or copies a slice, on its queue.
    template <class Node>
    ANYLANE_HOST Array(const Expression<Node, Rank>& values) {
        assign_array(*this, values);
    }

    /// Converts the elements of another array as `cast` does, on its queue.
    template <class U>
        requires(!std::is_same_v<U, T>)
    ANYLANE_HOST Array(const Array<U, Rank>& values) {
        assign_array(*this, values);
    }

    /// Values of this rank replace the array's, and it takes their shape; where that is its own, they are written in
    /// place. A scalar or values of a lower rank are broadcast. An array that has a queue keeps it, and its kind of
    /// memory.
    template <class Values>
        requires(!std::is_same_v<Values, Array>)
    ANYLANE_HOST Array& operator=(const Values& values) {
        assign_array(*this, values);
        return *this;
    }

    /// The same, and `other` may be on any device.
    ANYLANE_HOST Array& operator=(const Array& other) {
        if (this == &other) return *this;
        if (!state_) {
            *this = Array(other);
            return *this;
        }
        const detail::OrderedQueue<1> own(queue(), [&](const auto& visit) {
            if (other.state_) visit(other.state_);
        });
        if (shape_ == other.shape_) {
            anylane::copy(own, other, *this);
        } else {
            Array resized(own, other.shape_, memory());
            anylane::copy(own, other, resized);
            *this = std::move(resized);
        }
        return *this;
    }

    /// Takes the memory of `other`, and its queue.
    ANYLANE_HOST Array& operator=(Array&& other) noexcept {
        if (this == &other) return *this;
        state_ = std::move(other.state_);
        shape_ = std::exchange(other.shape_, Shape<Rank>{});
        return *this;
    }

    ~Array() = default;

    ANYLANE_HOST Shape<Rank> shape() const { return shape_; }
    ANYLANE_HOST Index size() const { return shape_.product(); }
    ANYLANE_HOST Memory memory() const { return state_ ? state_->kind() : Memory::device; }

    ANYLANE_HOST Queue queue() const {
        if (!state_) detail::fail("queue: this Array was moved from or never given a queue");
        return state_->queue();
    }

    /// The host may touch pinned, managed or CPU memory, and only once the queues that use it have been waited for.
    ANYLANE_HOST T* data() { return elements(); }
    ANYLANE_HOST const T* data() const { return elements(); }

    ANYLANE_HOST View<T, Rank> view() { return {detail::Unchecked{}, data(), shape_, detail::dense_pitches(shape_)}; }
    ANYLANE_HOST View<const T, Rank> view() const {
        return {detail::Unchecked{}, data(), shape_, detail::dense_pitches(shape_)};
    }

private:
    friend detail::Access;

    ANYLANE_HOST T* elements() const { return state_ ? static_cast<T*>(state_->data()) : nullptr; }

    detail::SharedPtr<detail::Allocation> state_;
    Shape<Rank> shape_{};
};

template <class Node, int Rank>
Array(Expression<Node, Rank>) -> Array<typename Node::value_type, Rank>;

}  // namespace anylane
