# The toolchain of scripts/tarball: conda-forge's GCC and libraries, on glibc 2.28.
# NESTPROF_SYSROOT names the conda environment.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES NESTPROF_SYSROOT)
set(CMAKE_C_COMPILER ${NESTPROF_SYSROOT}/bin/x86_64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${NESTPROF_SYSROOT}/bin/x86_64-conda-linux-gnu-g++)
set(CMAKE_PREFIX_PATH ${NESTPROF_SYSROOT})

# This machine's own headers and libraries are for a newer glibc.
set(CMAKE_IGNORE_PREFIX_PATH / /usr /usr/local)
set(ENV{PKG_CONFIG_LIBDIR} ${NESTPROF_SYSROOT}/lib/pkgconfig)
