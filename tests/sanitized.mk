# ./quickstart test has make read this first in the build for ASan and UBSan, which is otherwise at -O1.

# The vectors that this processor runs would be four times slower at -O1. The others would take three times as
# long to compile at -O2.
PROCESSOR_HAS := $(shell grep -m1 -ow -e avx2 -e avx512f /proc/cpuinfo)
WIDTHS_IN_USE = $(or $(PROCESSOR_HAS:avx512f=avx512),portable)
$(foreach width,$(WIDTHS_IN_USE),gravity/cpu/libsolver_$(width)_%): CFLAGS += -O2

# These four checks keep the vectors out of registers, which doubles the tests' time. Bounds, alignment and the
# heap are still checked there.
MORE_VECTOR_CFLAGS = -fno-sanitize-address-use-after-scope -fno-sanitize=null,pointer-overflow,object-size
