// Only the launcher that is registered as a callback overruns the tile.
template <class T>
__global__ void mirror(T *data) {
    __shared__ T tile[128];
    tile[threadIdx.x] = data[threadIdx.x]; // expect: shared-out-of-bounds
    __syncthreads();
    data[threadIdx.x] = tile[0];
}

static void wide(float *data) { mirror<<<1, 256>>>(data); }
void onReady(void (*callback)(float *));

void start(float *data) {
    mirror<<<1, 128>>>(data);
    onReady(&wide);
}
