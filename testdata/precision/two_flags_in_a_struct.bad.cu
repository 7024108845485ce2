// The race needs two members of a loaded struct to have particular values at once.
struct Task {
    signed char offset;
    int kind;
};

__global__ void split(const Task *task, float *data) {
    __shared__ float tile[256];
    if (task->kind == 3 && task->offset == 7) {
        tile[threadIdx.x] = data[threadIdx.x]; // expect: shared-race
        data[threadIdx.x] = tile[255 - threadIdx.x]; // expect: shared-race
    }
}

void run(const Task *task, float *data) { split<<<1, 256>>>(task, data); }
