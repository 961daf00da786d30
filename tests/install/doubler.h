/* A chare in C, declared alike for both languages. */
#ifndef DOUBLER_H
#define DOUBLER_H

#include <whimbrel.h>

typedef struct Doubler Doubler;

typedef struct {
    int number;
    WhimCallback done;
} Question;
WHIM_DECLARE_METHOD(Doubler, doubler_double, Question);

#endif
