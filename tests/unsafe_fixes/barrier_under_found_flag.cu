// Blocks skip their tile once any block has found the key.
// Wrong edit: __syncthreads() inside the branch. Another block may raise the flag between two warps' looks at it.
__global__ void find_pair(const int *x, int key, int *found) {
    __shared__ int tile[128];
    if (*(volatile int *)found == 0) {
        tile[threadIdx.x] = x[blockIdx.x * 128 + threadIdx.x];
        if (tile[threadIdx.x] + tile[127 - threadIdx.x] == key) atomicExch(found, 1);
    }
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(found + 1, 1);
}
void launch(const int *x, int n, int key, int *found) { find_pair<<<n / 128, 128>>>(x, key, found); }
