/* The tree over ranks that broadcasts go down and reductions come up. A rank's parent is the rank with its
 * lowest nonzero digit cleared, so every subtree is a run of consecutive ranks that begins at its root. */
#ifndef WHIM_COLLECTIVE_TREE_H
#define WHIM_COLLECTIVE_TREE_H

enum { TREE_RADIX = 8 };

/* The value of the lowest nonzero digit's position. Not for the root, 0. */
static inline int tree_span(int rank)
{
    int span = 1;
    while (rank % (span * TREE_RADIX) == 0)
        span *= TREE_RADIX;
    return span;
}

static inline int tree_parent(int rank)
{
    return rank - rank % (tree_span(rank) * TREE_RADIX);
}

/* One past the subtree's last rank. The first child is rank + 1, and each next one is where the subtree of
 * the one before ends. */
static inline int tree_end(int rank, int rank_count)
{
    int end = rank == 0 ? rank_count : rank + tree_span(rank);
    return end < rank_count ? end : rank_count;
}

#endif
