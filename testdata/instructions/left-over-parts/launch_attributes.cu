// An attribute that no model consumes stands in the way of a proof, and the others do not.
// args: -- -arch=sm_90a
template <int kCopy>
__global__ void mirror(int* x) {
  __shared__ int tile[64];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[63 - threadIdx.x];
}

template <typename Kernel>
void launch(Kernel kernel, cudaLaunchAttribute* attributes, unsigned count, int* x) {
  cudaLaunchConfig_t configuration{dim3(2), dim3(64), 0, nullptr, attributes, count};
  cudaLaunchKernelEx(&configuration, kernel, x);
}

void known(int* x, bool early) {
  cudaLaunchAttribute attributes[2];
  unsigned count = 0;
  if (early) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  attributes[count].id = cudaLaunchAttributePriority;
  attributes[count++].val.priority = 1;
  launch(mirror<0>, attributes, count, x);
}

void from_a_later_toolkit(int* x) {
  cudaLaunchAttribute attribute{static_cast<cudaLaunchAttributeID>(31)};
  launch(mirror<1>, &attribute, 1, x);
}

void from_elsewhere(int* x, cudaLaunchAttribute* attributes, unsigned count) { launch(mirror<2>, attributes, count, x); }

void of_the_function(int* x) {
  cudaFuncSetAttribute(mirror<3>, static_cast<cudaFuncAttribute>(30), 1);
  mirror<3><<<1, 64>>>(x);
}
