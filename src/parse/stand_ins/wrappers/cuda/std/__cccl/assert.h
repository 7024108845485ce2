// Wraps <cuda/std/__cccl/assert.h>. Under NDEBUG, that declares __assert_fail in a way that clashes with
// Clang's own declaration, and the error would keep every header that uses CCCL from being precompiled.
#pragma once
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include_next <cuda/std/__cccl/assert.h>
#pragma pop_macro("NDEBUG")
#include <assert.h>
