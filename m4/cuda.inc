## Compiles .cu files listed in any _SOURCES. Automake applies no per-target flags to them, so each gets
## the flags of its top directory; fragments may append to these.
NVCC_FLAGS_runtime = $(RUNTIME_CPPFLAGS) -Xcompiler=-fvisibility=hidden
NVCC_FLAGS_gravity = $(GRAVITY_CPPFLAGS)
NVCC_FLAGS_examples = $(AM_CPPFLAGS)
NVCC_FLAGS_tests = $(GRAVITY_CPPFLAGS) -I$(srcdir)/runtime

## Forwarding lets libtool pass -fPIC. Without exceptions and guarded statics the objects need no C++
## library, unless they include a part of it, so plain cc links them. C++20 is the newest that nvcc knows.
NVCC_COMPILE = $(NVCC) $(NVCC_HOST_FLAGS) --forward-unknown-to-host-compiler -std=c++20 -lineinfo \
    -fno-exceptions -fno-threadsafe-statics $(NVCC_ARCH_FLAGS) $(NVCC_WARNING_FLAGS) \
    $(NVCC_FLAGS_$(firstword $(subst /, ,$@))) $(CPPFLAGS) $(NVCCFLAGS) \
    -MD -MP -MT $@ -MF $(NVCC_DEPDIR)/$(subst /,-,$@).d
NVCC_DEPDIR = .cuda-deps

AM_V_NVCC = $(nvcc_verbose_@AM_V@)
nvcc_verbose_ = $(nvcc_verbose_@AM_DEFAULT_V@)
nvcc_verbose_0 = @echo "  NVCC    " $@;

SUFFIXES = .cu
.cu.o:
	@$(MKDIR_P) $(NVCC_DEPDIR)
	$(AM_V_NVCC)$(NVCC_COMPILE) -c -o $@ $<
.cu.lo:
	@$(MKDIR_P) $(NVCC_DEPDIR)
	$(AM_V_NVCC)$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=compile $(NVCC_COMPILE) -c -o $@ $<

-include $(wildcard $(NVCC_DEPDIR)/*.d)

distclean-local:
	rm -rf $(NVCC_DEPDIR)
