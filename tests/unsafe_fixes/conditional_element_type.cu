template <class T> __global__ void k(const T* in, T* out) {
  __shared__ T sum;
  if (threadIdx.x == 0) sum = 0;
  __syncthreads();
  sum += in[threadIdx.x];
  __syncthreads();
  out[0] = sum;
}
template <class T> void run(T* a, T* b) { k<T><<<1, 128>>>(a, b); }
template void run<int>(int*, int*);
#ifdef WITH_INT64
template void run<long long>(long long*, long long*);
#endif
