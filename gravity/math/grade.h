/* A grade is an order of the expansions with a precision of the arithmetic. The files that expand or sum
 * forces are compiled once for each, and their functions carry its name. All others serve every grade. */
#ifndef GRAVITY_MATH_GRADE_H
#define GRAVITY_MATH_GRADE_H

#include <stdint.h>

typedef enum { GRADE_STANDARD, GRADE_FINE, GRADE_PRECISE, GRADE_COUNT } Grade;

constexpr int STANDARD_ORDER = 6;
constexpr int FINE_ORDER = 8;
constexpr int PRECISE_ORDER = 10;
constexpr int DIPOLE_TERMS = 3;

#define BY_GRADE(grade, standard, fine, precise) \
    ((grade) == GRADE_STANDARD ? (standard) : (grade) == GRADE_FINE ? (fine) : (precise))
#define ORDER_OF(grade) BY_GRADE(grade, STANDARD_ORDER, FINE_ORDER, PRECISE_ORDER)
#define TERMS_OF(order) (((order) + 1) * ((order) + 1))
/* Moments fill whole cache lines, and whole vectors. */
#define MOMENT_SLOTS_OF(grade) BY_GRADE(grade, 32, 48, 120)
#define LOCAL_SLOTS_OF(grade) ((TERMS_OF(ORDER_OF(grade)) + 3) / 4 * 4)

#if defined(PRECISE)
#define GRADE GRADE_PRECISE
#define FOR_GRADE(name) name##_precise
#elif defined(FINE)
#define GRADE GRADE_FINE
#define FOR_GRADE(name) name##_fine
#else
#define GRADE GRADE_STANDARD
#define FOR_GRADE(name) name##_standard
#endif

/* Code that has no order is compiled only once for each precision. */
#ifdef PRECISE
typedef double Scalar;
typedef uint64_t ScalarBits;
typedef int64_t ScalarMask;
#define FOR_PRECISION(name) name##_double
#else
typedef float Scalar;
typedef uint32_t ScalarBits;
typedef int32_t ScalarMask;
#define FOR_PRECISION(name) name##_single
#endif

constexpr int ORDER = ORDER_OF(GRADE);
constexpr int MOMENT_SLOTS = MOMENT_SLOTS_OF(GRADE);
constexpr int TERMS = TERMS_OF(ORDER);

/* A constant in the grade's precision. */
#define SCALAR(value) ((Scalar)(value))

/* A stored multipole (math/moments.h). The first value is the mass. */
typedef struct __attribute__((aligned(16))) {
    Scalar value[MOMENT_SLOTS];
} Moments;

typedef struct __attribute__((aligned(16))) {
    Scalar terms[LOCAL_SLOTS_OF(GRADE)];
} Local;

/* The sizes of Moments and of a Local, for files that serve every grade. */
#define SCALAR_SIZE(grade) ((grade) == GRADE_PRECISE ? sizeof(double) : sizeof(float))
#define MOMENTS_SIZE(grade) (MOMENT_SLOTS_OF(grade) * SCALAR_SIZE(grade))
#define LOCAL_SIZE(grade) (LOCAL_SLOTS_OF(grade) * SCALAR_SIZE(grade))

#endif
