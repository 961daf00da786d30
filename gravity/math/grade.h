/* A grade is an order of the expansions with a precision of the arithmetic. The files that expand or sum
 * forces are compiled once for each, and their functions carry its name. All others serve both. */
#ifndef GRAVITY_MATH_GRADE_H
#define GRAVITY_MATH_GRADE_H

#include <stdint.h>

typedef enum { GRADE_STANDARD, GRADE_PRECISE, GRADE_COUNT } Grade;

constexpr int STANDARD_ORDER = 6;
constexpr int PRECISE_ORDER = 10;
constexpr int DIPOLE_TERMS = 3;

#define TERMS_OF(order) (((order) + 1) * ((order) + 1))
/* Moments fill whole cache lines, and whole vectors. */
constexpr int STANDARD_MOMENT_SLOTS = 32;
constexpr int PRECISE_MOMENT_SLOTS = 120;

#ifdef PRECISE
typedef double Scalar;
typedef uint64_t ScalarBits;
typedef int64_t ScalarMask;
constexpr int MOMENT_SLOTS = PRECISE_MOMENT_SLOTS;
#define ORDER PRECISE_ORDER
#define FOR_GRADE(name) name##_precise
#else
typedef float Scalar;
typedef uint32_t ScalarBits;
typedef int32_t ScalarMask;
constexpr int MOMENT_SLOTS = STANDARD_MOMENT_SLOTS;
#define ORDER STANDARD_ORDER
#define FOR_GRADE(name) name##_standard
#endif

constexpr int TERMS = TERMS_OF(ORDER);

/* A constant in the grade's precision. */
#define SCALAR(value) ((Scalar)(value))

/* A stored multipole (math/moments.h). The first value is the mass. */
typedef struct __attribute__((aligned(16))) {
    Scalar value[MOMENT_SLOTS];
} Moments;

typedef struct __attribute__((aligned(16))) {
    Scalar terms[(TERMS + 3) / 4 * 4];
} Local;

/* The sizes of Moments and of a Local, for files that serve both grades. */
#define BYTES_IN_GRADE(grade, standard, precise) \
    ((grade) == GRADE_PRECISE ? (precise) * sizeof(double) : (standard) * sizeof(float))
#define MOMENTS_SIZE(grade) BYTES_IN_GRADE(grade, STANDARD_MOMENT_SLOTS, PRECISE_MOMENT_SLOTS)
#define LOCAL_SIZE(grade) \
    BYTES_IN_GRADE(grade, (TERMS_OF(STANDARD_ORDER) + 3) / 4 * 4, (TERMS_OF(PRECISE_ORDER) + 3) / 4 * 4)

#endif
