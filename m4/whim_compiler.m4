# WHIM_COMPILER: the sources are C23, as GCC 16 and clang 22 compile it.
AC_DEFUN([WHIM_COMPILER], [
AC_MSG_CHECKING([whether $CC is GCC 16, clang 22 or later])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if __GNUC__ < 16 && __clang_major__ < 22
#error too old
#endif
]])], [AC_MSG_RESULT([yes])], [
    AC_MSG_RESULT([no])
    AC_MSG_ERROR([Whimbrel needs GCC 16, clang 22 or later; name one with CC=])])
])
