// The launcher's parameter has a type from a library that is not installed.
#include <team_library.h>

template <class T>
__global__ void mirror(T *data) {
    __shared__ T tile[128];
    tile[threadIdx.x] = data[threadIdx.x]; // expect: shared-out-of-bounds
    __syncthreads();
    data[threadIdx.x] = tile[0];
}

template <class T>
void launch(T *data, team_t team) { mirror<<<1, 256>>>(data); }

void run(float *data, team_t team) { launch(data, team); }
