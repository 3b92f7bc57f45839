// The growing array of the code that every program compiles.
//
// Each `std::vector` of a new type brings some 70 functions, and those of the runtime took a third of a small program's
// compile time. Code that only some programs instantiate uses the standard containers.
#pragma once

#include <anylane/core/types.hpp>

#include <new>

namespace anylane::detail {

template <class T>
class List {
public:
    List() = default;
    ANYLANE_HOST List(const List& other) : List() {
        for (const T& item : other) push_back(item);
    }
    ANYLANE_HOST List(List&& other) noexcept { swap(other); }
    ANYLANE_HOST List& operator=(List other) noexcept {
        swap(other);
        return *this;
    }
    [[gnu::noinline]] ANYLANE_HOST ~List() {
        for (T* item = begin_; item != end_; ++item) item->~T();
        if (begin_ != nullptr) ::operator delete(static_cast<void*>(begin_));
    }

    ANYLANE_HOST T* begin() const { return begin_; }
    ANYLANE_HOST T* end() const { return end_; }
    ANYLANE_HOST std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
    ANYLANE_HOST bool empty() const { return begin_ == end_; }
    ANYLANE_HOST T& operator[](std::size_t index) const { return begin_[index]; }
    ANYLANE_HOST T& back() const { return end_[-1]; }

    [[gnu::noinline]] ANYLANE_HOST void push_back(T item) {
        if (end_ == limit_) {
            const auto room = static_cast<std::size_t>(2 * (end_ - begin_) + 2);
            List grown;
            grown.begin_ = grown.end_ = static_cast<T*>(::operator new(room * sizeof(T)));  // NOLINT(*-sizeof-*)
            grown.limit_ = grown.begin_ + room;
            for (T* old = begin_; old != end_; ++old) new (static_cast<void*>(grown.end_++)) T(static_cast<T&&>(*old));
            swap(grown);
        }
        new (static_cast<void*>(end_++)) T(static_cast<T&&>(item));
    }

    // Removes one, and keeps the order of the others.
    [[gnu::noinline]] ANYLANE_HOST T take(std::size_t index) {
        T taken(static_cast<T&&>(begin_[index]));
        for (T* item = begin_ + index; item + 1 != end_; ++item) *item = static_cast<T&&>(item[1]);
        (--end_)->~T();
        return taken;
    }

private:
    ANYLANE_HOST void swap(List& other) noexcept {
        T* const own[] = {begin_, end_, limit_};
        begin_ = other.begin_, end_ = other.end_, limit_ = other.limit_;
        other.begin_ = own[0], other.end_ = own[1], other.limit_ = own[2];
    }

    T* begin_ = nullptr;
    T* end_ = nullptr;
    T* limit_ = nullptr;
};

}  // namespace anylane::detail
