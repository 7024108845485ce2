// Constructors and destructors store the object's class, which is a shared write too.
#include <new>

struct Shape {
  __device__ Shape() { ; }
  __device__ virtual ~Shape() { release(); }
  __device__ virtual void release() {}
  __device__ virtual int area() const = 0;
};

struct Square : Shape {
  __device__ explicit Square(int side)
      : side(side)
  {
  }
  __device__ int area() const override { return side * side; }
  int side;
};

__global__ void measure(int* out) {
  __shared__ unsigned long long storage[2];
  Shape* shape = reinterpret_cast<Shape*>(storage);
  if (threadIdx.x == 0) new (storage) Square(3);
  __syncthreads();
  out[threadIdx.x] = shape->area();
  __syncthreads();
  if (threadIdx.x == 0) shape->~Shape();
}

void run(int* out) { measure<<<1, 64>>>(out); }
