#include <torch/extension.h>
#include <ATen/AccumulateType.h>
template<class T> __global__ void ldg(const T*a,T*o){ __shared__ T s[128]; int t=threadIdx.x; s[t]=__ldg(a+t); __syncthreads(); o[t]=s[127-t]; }
template<class T> __global__ void rest(const T*a,T*o){ using A=at::acc_type<T,true>; extern __shared__ char raw[]; T*s=(T*)raw; int t=threadIdx.x;
 s[t]=a[t]>0 ? a[t] : static_cast<T>(0); __syncthreads(); A x=s[127-t]; x+=s[t]*0.5; T y=x; y/=2; o[t]=y; }
void run(at::Tensor a,at::Tensor o){ AT_DISPATCH_FLOATING_TYPES_AND_HALF(a.scalar_type(),"k",[&]{ ldg<scalar_t><<<1,128>>>(a.data_ptr<scalar_t>(),o.data_ptr<scalar_t>()); rest<scalar_t><<<1,128,128*a.element_size()>>>(a.data_ptr<scalar_t>(),o.data_ptr<scalar_t>());}); }
