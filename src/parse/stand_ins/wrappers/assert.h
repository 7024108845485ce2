// An assertion is a precondition even in a build that does not check it. Like the real header, this one has
// no include guard.
#include_next <assert.h>

#ifdef NDEBUG
#undef assert
#define assert(...) __smemlint_unchecked_assert(static_cast<bool>(__VA_ARGS__))
#ifndef SMEMLINT_UNCHECKED_ASSERT
#define SMEMLINT_UNCHECKED_ASSERT
// Replaces an assert whose condition does not compile.
#define __drop(...) ((void)0)
extern "C++" constexpr __attribute__((host, device)) void __smemlint_unchecked_assert(bool) {}
#endif
#endif
