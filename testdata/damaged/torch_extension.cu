#include <ATen/cuda/CUDAContext.h>
#include <torch/extension.h>

template <typename T>
__global__ void reverse(T* data) {
  __shared__ T slots[64];
  slots[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = slots[63 - threadIdx.x];  // expect: shared-race
}

void run(torch::Tensor x) {
  TORCH_CHECK(x.is_cuda() && x.size(1) == 64, "expected rows of 64");
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "reverse", [&] {
    reverse<scalar_t><<<x.size(0), x.size(1), 0, at::cuda::getCurrentCUDAStream()>>>(x.data_ptr<scalar_t>());
  });
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &run); }
