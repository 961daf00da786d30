#ifndef SQUARES_H
#define SQUARES_H

#include <whimbrel.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Replies with the int64_t sum of the squares below `count`. */
void sum_squares(int64_t count, WhimCallback done);

#ifdef __cplusplus
}
#endif

#endif
