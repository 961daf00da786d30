/* Entry methods and the messages that call them. Delivery is exactly once, in no promised order. */
#ifndef WHIMBREL_MESSAGE_H
#define WHIMBREL_MESSAGE_H

#include <whimbrel/chare.h>

/* Defines a method; its body sees `Type *self` and `const Args *args`, and must not block:
 *
 *     WHIM_METHOD(Block, block_advance, Advance) { ... }
 *
 * WHIM_DECLARE_METHOD(Block, block_advance, Advance); lets other files, or earlier lines, send it.
 *
 * whim_send and whim_broadcast copy the arguments, and take these options after them:
 *
 *     .data, .size    variable-length data, copied before the call returns
 *     .buffer, .size  the same without the copy: hands over a block from whim_buffer_alloc
 *     .priority       of the messages waiting at a worker, the lowest runs first; the default is 0
 *
 *     whim_send(whim_at(blocks, 3), block_edge, &(Edge){step}, .data = cells, .size = sizeof cells);
 *
 * C++ passes the arguments as a value or a pointer, Edge{step} or &edge, and the options in the order above.
 *
 * Arguments of another type than the method's are a compile error. A chare of another type than the method's
 * ends the job. Method names are global, like those of functions. */
#define WHIM_METHOD(Type, method, Args)                                                                   \
    WHIM_DECLARE_METHOD(Type, method, Args);                                                              \
    WHIM_STATIC_ASSERT(WHIM_IS_PLAIN(Args), "arguments must be trivially copyable");                      \
    WHIM_STATIC_ASSERT(__alignof__(Args) <= WHIM_ALIGNMENT, "arguments are aligned to at most 16 bytes"); \
    static void whim_body_##method(WhimSelfOf_##method *self, const WhimArgsOf_##method *args);           \
    static void whim_call_##method(void *self, const void *args) WHIM_NOEXCEPT                            \
    {                                                                                                     \
        whim_body_##method((WhimSelfOf_##method *)self, (const WhimArgsOf_##method *)args);               \
    }                                                                                                     \
    WhimMethod whim_method_##method = {                                                                   \
        {.name = #method, .size = sizeof(Args)}, &whim_type_##Type, whim_call_##method};                  \
    WHIM_REGISTER(WHIM_TABLE_METHODS, whim_method_##method)                                               \
    static void whim_body_##method(WHIM_UNUSED WhimSelfOf_##method *self,                                 \
                                   WHIM_UNUSED const WhimArgsOf_##method *args)

#define WHIM_DECLARE_METHOD(Type, method, Args) \
    WHIM_DECLARE_CHARE(Type);                   \
    typedef Type WhimSelfOf_##method;           \
    typedef Args WhimArgsOf_##method;           \
    extern WhimMethod whim_method_##method

#define whim_send(chare, method, ...) \
    whim_send_call(chare, &whim_method_##method, WHIM_CALL(method, __VA_ARGS__))
#define whim_broadcast(collection, method, ...) \
    whim_broadcast_call(collection, &whim_method_##method, WHIM_CALL(method, __VA_ARGS__))

/* For a method that needs no arguments: declare it with WhimNothing and send it WHIM_NOTHING. */
typedef struct WhimNothing {
    char unused;
} WhimNothing;
#define WHIM_NOTHING WHIM_TEMPORARY(WhimNothing, 0)

#define WHIM_ALIGNMENT 16

/* The variable-length data of the message that `args` came in: aligned to 16 bytes, and valid until the
 * method returns. */
WHIM_HOT_API const void *whim_data(const void *args);
WHIM_HOT_API size_t whim_data_size(const void *args);
/* Keeps the data past the method, uncopied where possible, as a buffer that the caller owns. */
WHIM_API void *whim_take_data(const void *args);

/* Buffers are aligned to 16 bytes and may be empty. Freeing NULL does nothing. */
WHIM_API void *whim_buffer_alloc(size_t size);
WHIM_API void whim_buffer_free(void *buffer);

/* What the macros above expand to. */
typedef struct WhimMethod {
    WhimEntry entry;
    const WhimType *type;
    void (*call)(void *self, const void *args);
} WhimMethod;

#define WHIM_CALL_OPTIONS           \
    const void *data WHIM_OPTIONAL; \
    void *buffer WHIM_OPTIONAL;     \
    size_t size WHIM_OPTIONAL;      \
    int priority WHIM_OPTIONAL;     \
    char end WHIM_OPTIONAL

typedef struct WhimCall {
    const void *args;
    WHIM_CALL_OPTIONS;
} WhimCall;

#ifndef __cplusplus

typedef struct WhimCallCheck {
    double distance;
    WHIM_CALL_OPTIONS;
} WhimCallCheck;

/* After arguments written as {0}, gcc reports missing braces unless another literal follows. */
#define WHIM_CALL_END .end = ((char){0})

/* Compilers only warn when a pointer of the wrong type is assigned, but they refuse to subtract it from one
 * of the right type. The subtraction is compiled and never run. */
#define WHIM_CALL(method, ...)                              \
    __builtin_choose_expr(                                  \
        1, &(WhimCall){.args = __VA_ARGS__, WHIM_CALL_END}, \
        (WhimCallCheck){.distance = (const WhimArgsOf_##method *)whim_data(0) - __VA_ARGS__, WHIM_CALL_END})

#else

extern "C++" {
namespace whim_detail
{

/* Takes a value or a pointer, of just this type. */
template <typename Args> struct ArgsPointer {
    const Args *pointer;
    template <typename Given, IfSame<Given, Args> = 0> ArgsPointer(const Given *args) : pointer(args)
    {
    }
    template <typename Given, IfSame<Given, Args> = 0> ArgsPointer(const Given &args) : pointer(&args)
    {
    }
};

template <typename Args> struct Call {
    ArgsPointer<Args> args;
    WHIM_CALL_OPTIONS;

    WhimCall untyped() const
    {
        return {args.pointer, data, buffer, size, priority, end};
    }
};

} // namespace whim_detail
}

#define WHIM_CALL(method, ...) \
    whim_detail::address_of(whim_detail::Call<WhimArgsOf_##method>{.args = __VA_ARGS__}.untyped())

#endif

WHIM_HOT_API void whim_send_call(WhimChare chare, const WhimMethod *method, const WhimCall *call);
WHIM_API void whim_broadcast_call(WhimCollection collection, const WhimMethod *method, const WhimCall *call);

#endif
