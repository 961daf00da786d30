/* What the macros of the other headers spell differently in C and in C++. Programs need none of it. */
#ifndef WHIMBREL_LANGUAGE_H
#define WHIMBREL_LANGUAGE_H

/* Marks a field that an initialiser may leave out, which C++ would otherwise warn of. */
#ifdef __cpp_aggregate_nsdmi
#define WHIM_OPTIONAL = {}
#else
#define WHIM_OPTIONAL
#endif

/* A table's entry must be complete before main, when it is registered. */
#ifdef __cpp_constinit
#define WHIM_CONSTINIT constinit
#else
#define WHIM_CONSTINIT
#endif

#ifndef __cplusplus

#define WHIM_NOEXCEPT
#define WHIM_STATIC_ASSERT _Static_assert
#define WHIM_IS_PLAIN(Type) 1
#define WHIM_LIFETIME(Type) .construct = 0, .destruct = 0
#define WHIM_TEMPORARY(Type, ...) (&(Type){__VA_ARGS__})
#define WHIM_CAST_LIKE(variable, pointer) (pointer)
/* Gives `result`, and does not compile unless `pointer` points to a Type. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a type takes none */
#define WHIM_IF_POINTS_TO(Type, pointer, result) _Generic(pointer, Type *: (result))

#else

/* An exception must not unwind the scheduler. */
#define WHIM_NOEXCEPT noexcept
#define WHIM_STATIC_ASSERT static_assert
#define WHIM_IS_PLAIN(Type) std::is_trivially_copyable<Type>::value
#define WHIM_LIFETIME(Type) \
    .construct = whim_detail::constructor<Type>(), .destruct = whim_detail::destructor<Type>()
#define WHIM_TEMPORARY(Type, ...) whim_detail::address_of(Type{__VA_ARGS__})
#define WHIM_CAST_LIKE(variable, pointer) whim_detail::cast_like(variable, pointer)
#define WHIM_IF_POINTS_TO(Type, pointer, result) \
    whim_detail::if_same<typename std::decay<decltype(pointer)>::type, Type *>(result)

extern "C++" {
#include <new>
#include <type_traits>

namespace whim_detail
{

template <typename Type> void construct(void *self) noexcept
{
    ::new (self) Type();
}

template <typename Type> void destruct(void *self) noexcept
{
    static_cast<Type *>(self)->~Type();
}

typedef void Action(void *self);

template <typename Type> constexpr Action *constructor() noexcept
{
    return std::is_trivially_default_constructible<Type>::value ? nullptr : construct<Type>;
}

template <typename Type> constexpr Action *destructor() noexcept
{
    return std::is_trivially_destructible<Type>::value ? nullptr : destruct<Type>;
}

/* The temporary lives until the end of the statement. */
template <typename Type> constexpr Type *address_of(Type &&temporary)
{
    return &temporary;
}

template <typename Item> Item *cast_like(Item *, void *items)
{
    static_assert(WHIM_IS_PLAIN(Item), "items must be trivially copyable");
    return static_cast<Item *>(items);
}

template <typename Given, typename Wanted>
using IfSame = typename std::enable_if<std::is_same<Given, Wanted>::value, int>::type;

template <typename Given, typename Wanted, typename Result, IfSame<Given, Wanted> = 0>
constexpr Result if_same(Result result)
{
    return result;
}

} // namespace whim_detail
}

#endif
#endif
