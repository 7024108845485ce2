// args: --enable=global-race
__global__ void scale(unsigned* product, const unsigned* x) {
  unsigned seen = __ldcg(product);
  unsigned old = atomicCAS(product, seen, seen * x[blockIdx.x]);
  while (old != seen) {
    seen = old;
    old = atomicCAS(product, seen, seen * x[blockIdx.x]);
  }
}

void run(unsigned* product, const unsigned* x) { scale<<<8, 1>>>(product, x); }
