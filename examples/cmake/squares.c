/* The macros that define chares and send to them are C, so these live in a C file. */
#include "squares.h"

typedef struct {
    char unused;
} Term;
WHIM_CHARE(Term);

WHIM_METHOD(Term, term_square, WhimCallback)
{
    int64_t square = whim_index(self) * whim_index(self);
    whim_contribute(self, WHIM_SUM_INT64, &square, 1, *args);
}

void sum_squares(int64_t count, WhimCallback done)
{
    whim_broadcast(whim_array(Term, count), term_square, &done);
}
