AC_INIT([Whimbrel], [0.1.0], [], [whimbrel])
AC_CONFIG_SRCDIR([runtime/include/whimbrel.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_CANONICAL_HOST

dnl nostdinc keeps the source root off the include path, so each area sees only what it is given.
dnl The makefiles need GNU make.
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects nostdinc tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

: "${CFLAGS=-O2 -g}"
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
WHIM_COMPILER
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT([disable-static])

PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR
PKG_CHECK_MODULES([UCX], [ucx >= 1.12])
dnl The headers of recent versions draw warnings.
UCX_CFLAGS=$(echo " $UCX_CFLAGS" | sed 's/ -I/ -isystem/g')
PKG_CHECK_MODULES([LIBEVENT], [libevent_core >= 2.1 libevent_pthreads])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.1])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
PKG_CHECK_MODULES([JANSSON], [jansson >= 2.11])
PKG_CHECK_MODULES([LIBXML], [libxml-2.0 >= 2.9])
PKG_CHECK_MODULES([PMIX], [pmix >= 3])
PKG_CHECK_MODULES([GSL], [gsl >= 2.5])
PKG_CHECK_MODULES([FFTW], [fftw3f >= 3.3])
PKG_CHECK_MODULES([HDF5], [hdf5 >= 1.10.7])
PKG_CHECK_MODULES([PNG], [libpng >= 1.6.29])
PKG_CHECK_MODULES([CHECK], [check >= 0.15])

AC_ARG_VAR([PYTHON], [Python 3 with numpy and scipy, for the tests])
AC_PATH_PROG([PYTHON], [python3], [python3])

AM_CONDITIONAL([HOST_X86_64], [test "$host_cpu" = x86_64])
AS_IF([test "$host_cpu" = x86_64], [AC_DEFINE([HOST_X86_64], [1], [Define when building for x86-64.])])

WHIM_DIAGNOSTICS
WHIM_CUDA

dnl Making them runs the programs.
AM_CONDITIONAL([MAN_PAGES], [test "$cross_compiling" = no && test "$enable_sanitizers" = no])

dnl Users' programs then find the library on every host, with no LD_LIBRARY_PATH.
AS_IF([test "$prefix" != /usr], [AC_SUBST([PKG_CONFIG_RPATH], ['-Wl,-rpath,${libdir}'])])

AC_CONFIG_FILES([Makefile runtime/whimbrel.pc])
AC_OUTPUT

AC_MSG_NOTICE([CUDA: $whim_cuda_summary; sanitizers: $enable_sanitizers])
