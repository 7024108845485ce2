// Only the binding instantiates the launcher, which uses names that the stand-ins do not declare.
#include <torch/extension.h>

template <class T>
__global__ void mirror(T *data) {
    __shared__ T tile[128];
    tile[threadIdx.x] = data[threadIdx.x]; // expect: shared-out-of-bounds
    __syncthreads();
    data[threadIdx.x] = tile[0];
}

template <class T>
void run(at::Tensor x) {
    TORCH_CHECK(!x.is_sparse(), "dense only");
    auto [values, order] = x.sort(0, true);
    for (auto i : c10::irange(2)) mirror<<<1, 256>>>(at::roll(values, {1, 2}).template data_ptr<T>() + i);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &run<float>, py::arg("x")); }
