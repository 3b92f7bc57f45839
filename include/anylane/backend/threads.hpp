// Atomics, and the scopes of a lock. The standard headers for these take a fifth of a second to parse.
#pragma once

#include <anylane/backend/system.hpp>

namespace anylane::detail {

// An atomic number or pointer. `store` is a release, and all else is sequentially consistent. `replace` is a
// compare-and-swap, and `add` returns the new value.
template <class T>
struct Published {
    ANYLANE_HOST T load() const { return __atomic_load_n(&value, __ATOMIC_SEQ_CST); }
    ANYLANE_HOST void store(T next) { __atomic_store_n(&value, next, __ATOMIC_RELEASE); }
    ANYLANE_HOST T exchange(T next) { return __atomic_exchange_n(&value, next, __ATOMIC_SEQ_CST); }
    ANYLANE_HOST T add(T more) { return __atomic_add_fetch(&value, more, __ATOMIC_SEQ_CST); }
    ANYLANE_HOST bool replace(T expected, T next) {
        return __atomic_compare_exchange_n(&value, &expected, next, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    }

    T value{};
};

class Lock {
public:
    ANYLANE_HOST explicit Lock(Mutex& mutex) : mutex_(mutex) { mutex.lock(); }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ANYLANE_HOST ~Lock() { mutex_.unlock(); }

private:
    Mutex& mutex_;
};

// Releases a held mutex for a scope.
class Unlock {
public:
    ANYLANE_HOST explicit Unlock(Mutex& mutex) : mutex_(mutex) { mutex.unlock(); }
    Unlock(const Unlock&) = delete;
    Unlock& operator=(const Unlock&) = delete;
    ANYLANE_HOST ~Unlock() { mutex_.lock(); }

private:
    Mutex& mutex_;
};

}  // namespace anylane::detail
