// Instantiating this makes Clang define an assignment, and so declare memcpy, after the file has ended.
struct Counter {
  __device__ Counter& operator=(const Counter&) { return *this; }
};
template <class T>
struct State {
  Counter counter;
  T slots[4];
};

template <class T>
__global__ void mirror(T* data, State<T>* states) {
  __shared__ T tile[256];
  states[threadIdx.x] = states[256];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[255 - threadIdx.x];  // expect: shared-race
}
