// An error in this file means that no launch compiles with the toolkit's headers.
#if __cplusplus >= 201402L
__global__ void __smemlint_probe();
// `auto` keeps Clang from skipping this body.
inline auto __smemlint_launch() { __smemlint_probe<<<1, 1>>>(); }
#endif
