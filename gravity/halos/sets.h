/* Disjoint sets that several threads may unite at once. Each element has a parent, at first itself. A set's
 * root is its least element, so the outcome does not depend on the order. */
#ifndef GRAVITY_HALOS_SETS_H
#define GRAVITY_HALOS_SETS_H

#include <stdatomic.h>
#include <stdint.h>

typedef _Atomic uint32_t Parent;

static inline uint32_t parent_of(const Parent *parents, uint32_t element)
{
    return atomic_load_explicit(&parents[element], memory_order_relaxed);
}

static inline void set_parent(Parent *parents, uint32_t element, uint32_t parent)
{
    atomic_store_explicit(&parents[element], parent, memory_order_relaxed);
}

/* Shortens the path on its way. */
static inline uint32_t root_of(Parent *parents, uint32_t element)
{
    for (uint32_t parent = parent_of(parents, element);;) {
        uint32_t grandparent = parent_of(parents, parent);
        if (grandparent == parent)
            return parent;
        set_parent(parents, element, grandparent);
        element = parent;
        parent = grandparent;
    }
}

/* Returns the new root. */
static inline uint32_t unite(Parent *parents, uint32_t first, uint32_t second)
{
    for (;;) {
        first = root_of(parents, first);
        second = root_of(parents, second);
        uint32_t lesser = first < second ? first : second, greater = first ^ second ^ lesser;
        if (lesser == greater ||
            atomic_compare_exchange_weak_explicit(&parents[greater], &greater, lesser, memory_order_relaxed,
                                                  memory_order_relaxed))
            return lesser;
    }
}

#endif
