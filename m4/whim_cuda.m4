# WHIM_CUDA: finds the CUDA Toolkit, which is optional unless --with-cuda is given.
# Sets NVCC, NVCC_ARCH_FLAGS, NVCC_HOST_FLAGS, CUDA_CPPFLAGS and CUDA_LIBS, and WITH_CUDA as a conditional
# and in config.h.
AC_DEFUN([WHIM_CUDA], [
AC_ARG_WITH([cuda],
    [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@], [require the CUDA Toolkit (default: use it if found)])
AS_HELP_STRING([--without-cuda], [build for CPUs only])],
    [], [with_cuda=auto])
AC_ARG_WITH([cuda-arch],
    [AS_HELP_STRING([--with-cuda-arch="80 90 ..."],
        [compute capabilities to compile for, oldest first; later cards run the last one's PTX
         (default: those of 80 90 100 120 that nvcc knows)])])
AC_ARG_VAR([NVCC], [CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [CUDA compiler flags])
: "${NVCCFLAGS=-O2 -g}"

whim_cuda_summary=no
AS_CASE([$with_cuda],
    [no], [NVCC=],
    [yes|auto], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:${CUDA_HOME:-/usr/local/cuda}/bin])],
    [AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])
AS_IF([test -n "$NVCC"], [_WHIM_CUDA_RUNTIME])
AS_IF([test -n "$CUDA_LIBS"], [
    _WHIM_CUDA_HOST_COMPILER
    _WHIM_CUDA_ARCHITECTURES
    AC_DEFINE([WITH_CUDA], [1], [Define when the CUDA code is built.])
    whim_cuda_summary="$NVCC for $with_cuda_arch"],
    [test "$with_cuda" != no && test "$with_cuda" != auto],
    [AC_MSG_ERROR([--with-cuda was given, but nvcc or its static runtime library was not found])])

AM_CONDITIONAL([WITH_CUDA], [test -n "$CUDA_LIBS"])
AC_SUBST([CUDA_CPPFLAGS])
AC_SUBST([CUDA_LIBS])
AC_SUBST([NVCC_ARCH_FLAGS])
AC_SUBST([NVCC_HOST_FLAGS])
])

# The runtime is linked statically, so that programs start on machines without CUDA.
AC_DEFUN([_WHIM_CUDA_RUNTIME], [
AC_MSG_CHECKING([for the static CUDA runtime])
whim_cuda_root=$(dirname "$(dirname "$(readlink -f "$(command -v "$NVCC")")")")
whim_saved_CPPFLAGS=$CPPFLAGS
whim_saved_LIBS=$LIBS
for whim_dir in "$whim_cuda_root" "$whim_cuda_root"/targets/*; do
    dnl A distribution's toolkit is on the default paths, whose order -isystem would upset.
    AS_IF([test "$whim_dir" = /usr], [CUDA_CPPFLAGS= whim_libdirs=],
        [CUDA_CPPFLAGS="-isystem $whim_dir/include" whim_libdirs="-L$whim_dir/lib64 -L$whim_dir/lib"])
    CUDA_LIBS="$whim_libdirs -lcudart_static -ldl -lrt -lpthread"
    CPPFLAGS="$whim_saved_CPPFLAGS $CUDA_CPPFLAGS"
    LIBS="$CUDA_LIBS $whim_saved_LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <cuda_runtime_api.h>]], [[return cudaDeviceSynchronize();]])],
        [break], [CUDA_CPPFLAGS= CUDA_LIBS=])
done
CPPFLAGS=$whim_saved_CPPFLAGS
LIBS=$whim_saved_LIBS
AC_MSG_RESULT([${CUDA_LIBS:-no}])
])

# nvcc refuses a GCC that is newer than itself. Only the launches in .cu files go through its host compiler, so
# an older one beside the default will do.
AC_DEFUN([_WHIM_CUDA_HOST_COMPILER], [
AC_MSG_CHECKING([for a host compiler that nvcc accepts])
whim_host=
: >conftest.cu
for whim_try in default g++-15 g++-14 g++-13 g++-12; do
    AS_IF([test $whim_try = default], [NVCC_HOST_FLAGS=], [NVCC_HOST_FLAGS=--compiler-bindir=$whim_try])
    AS_IF(["$NVCC" $NVCC_HOST_FLAGS $NVCCFLAGS -std=c++20 -E conftest.cu >/dev/null 2>&AS_MESSAGE_LOG_FD],
        [whim_host=$whim_try; break])
done
rm -f conftest.cu
AC_MSG_RESULT([${whim_host:-none}])
AS_IF([test -z "$whim_host"],
    [AC_MSG_ERROR([$NVCC accepts no g++ here (see config.log); install an older g++, name one in NVCC_CCBIN,
or use --without-cuda])])
])

AC_DEFUN([_WHIM_CUDA_ARCHITECTURES], [
whim_nvcc_knows() { "$NVCC" --list-gpu-arch | grep -qx "compute_$whim_arch"; }
AS_IF([test -z "$with_cuda_arch"], [
    for whim_arch in 80 90 100 120; do
        whim_nvcc_knows && with_cuda_arch="${with_cuda_arch:+$with_cuda_arch }$whim_arch"
    done])
AS_IF([test -z "$with_cuda_arch"], [AC_MSG_ERROR([$NVCC is too old; use --without-cuda or a newer one])])
for whim_arch in $with_cuda_arch; do
    whim_nvcc_knows || AC_MSG_ERROR([$NVCC cannot compile for architecture $whim_arch])
    NVCC_ARCH_FLAGS="$NVCC_ARCH_FLAGS -gencode=arch=compute_$whim_arch,code=sm_$whim_arch"
done
NVCC_ARCH_FLAGS="$NVCC_ARCH_FLAGS -gencode=arch=compute_$whim_arch,code=compute_$whim_arch"
])
