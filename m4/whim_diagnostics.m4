# WHIM_DIAGNOSTICS: --enable-werror and --enable-sanitizers.
# Sets WARNING_FLAGS, NVCC_WARNING_FLAGS, SANITIZER_FLAGS and UNROLLED_SANITIZER_FLAGS.
AC_DEFUN([WHIM_DIAGNOSTICS], [
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_FLAGS="-Wall -Wextra"
NVCC_WARNING_FLAGS="-Wall -Wextra"
AS_IF([test "$enable_werror" = yes], [
    WARNING_FLAGS="$WARNING_FLAGS -Werror"
    NVCC_WARNING_FLAGS="$NVCC_WARNING_FLAGS --Werror=all-warnings"])

AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers=LIST], [build with sanitizers: address,undefined or thread])],
    [], [enable_sanitizers=no])
AS_IF([test "$enable_sanitizers" = yes], [enable_sanitizers=address,undefined])
AS_IF([test "$enable_sanitizers" != no], [
    SANITIZER_FLAGS="-fsanitize=$enable_sanitizers -fno-sanitize-recover=all -fno-omit-frame-pointer"
    whim_saved_CFLAGS=$CFLAGS
    CFLAGS="$CFLAGS $SANITIZER_FLAGS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM()], [],
        [AC_MSG_ERROR([$CC cannot link with -fsanitize=$enable_sanitizers])])
    CFLAGS=$whim_saved_CFLAGS
    AC_CHECK_DECL([__clang__], [
        # This check hides the lengths of loops from clang, which then unrolls nests of them for many minutes.
        UNROLLED_SANITIZER_FLAGS=-fno-sanitize=signed-integer-overflow
        # A loop with checks in it cannot be vectorised, whatever its pragma asks.
        WARNING_FLAGS="$WARNING_FLAGS -Wno-pass-failed"])])

AC_SUBST([WARNING_FLAGS])
AC_SUBST([NVCC_WARNING_FLAGS])
AC_SUBST([SANITIZER_FLAGS])
AC_SUBST([UNROLLED_SANITIZER_FLAGS])
])
