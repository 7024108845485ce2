// PyTorch's element types, with their real sizes and alignments.
#pragma once
#pragma clang system_header

namespace c10 {

// It converts by intrinsics, since PyTorch's flags turn off the conversions of CUDA's own types.
#define SMEMLINT_SMALL_FLOAT(Name, Native, narrow, widen)                  \
  struct alignas(2) Name {                                                 \
    unsigned short x;                                                      \
    struct from_bits_t {};                                                 \
    __host__ __device__ static constexpr from_bits_t from_bits() { return {}; } \
    __host__ __device__ constexpr Name(unsigned short bits, from_bits_t) : x(bits) {} \
    Name() = default;                                                      \
    __host__ __device__ Name(float value) : Name(narrow(value)) {}         \
    __host__ __device__ Name(const Native& value) { *(Native*)this = value; } \
    __host__ __device__ operator float() const { return widen(*(const Native*)this); } \
    __host__ __device__ operator Native() const { return *(const Native*)this; } \
    SMEMLINT_COMPOUND(Name, +) SMEMLINT_COMPOUND(Name, -) SMEMLINT_COMPOUND(Name, *) SMEMLINT_COMPOUND(Name, /) \
  };
#define SMEMLINT_COMPOUND(Name, op) \
  __host__ __device__ Name& operator op##=(float other) { return *this = Name(float(*this) op other); }
SMEMLINT_SMALL_FLOAT(Half, __half, __float2half, __half2float)
SMEMLINT_SMALL_FLOAT(BFloat16, __nv_bfloat16, __float2bfloat16, __bfloat162float)

// These overloads avoid an ambiguity between float and CUDA's own type.
#define SMEMLINT_OPERATOR(Result, Wide, Left, op, Right) \
  __host__ __device__ inline Result operator op(Left a, Right b) { return Wide(a) op Wide(b); }
#define SMEMLINT_MIXED(Result, Wide, Name, op, Other) \
  SMEMLINT_OPERATOR(Result, Wide, Name, op, Other) SMEMLINT_OPERATOR(Result, Wide, Other, op, Name)
#define SMEMLINT_ARITHMETIC(Name, op)                                                              \
  SMEMLINT_OPERATOR(Name, float, Name, op, Name)                                                   \
  SMEMLINT_MIXED(float, float, Name, op, float) SMEMLINT_MIXED(double, double, Name, op, double)   \
  SMEMLINT_MIXED(Name, float, Name, op, int) SMEMLINT_MIXED(Name, float, Name, op, int64_t)
#define SMEMLINT_COMPARISON(Name, op)                                                              \
  SMEMLINT_OPERATOR(bool, float, Name, op, Name)                                                   \
  SMEMLINT_MIXED(bool, float, Name, op, float) SMEMLINT_MIXED(bool, double, Name, op, double)      \
  SMEMLINT_MIXED(bool, float, Name, op, int)
#define SMEMLINT_OPERATORS(Name)                                                                   \
  SMEMLINT_ARITHMETIC(Name, +) SMEMLINT_ARITHMETIC(Name, -) SMEMLINT_ARITHMETIC(Name, *)           \
  SMEMLINT_ARITHMETIC(Name, /) SMEMLINT_COMPARISON(Name, ==) SMEMLINT_COMPARISON(Name, !=)         \
  SMEMLINT_COMPARISON(Name, <) SMEMLINT_COMPARISON(Name, <=) SMEMLINT_COMPARISON(Name, >)          \
  SMEMLINT_COMPARISON(Name, >=)                                                                    \
  __host__ __device__ inline Name operator-(Name a) { return -float(a); }
SMEMLINT_OPERATORS(Half)
SMEMLINT_OPERATORS(BFloat16)

// Only the size of these types matters, so their values are not converted exactly.
#define SMEMLINT_TINY_FLOAT(Name)                                                     \
  struct Name {                                                                       \
    uint8_t x;                                                                        \
    struct from_bits_t {};                                                            \
    __host__ __device__ static constexpr from_bits_t from_bits() { return {}; }       \
    __host__ __device__ constexpr Name(uint8_t bits, from_bits_t) : x(bits) {}        \
    Name() = default;                                                                 \
    __host__ __device__ Name(float value) : x(Half(value).x >> 8) {}                  \
    __host__ __device__ operator float() const { return Half(x << 8, Half::from_bits()); } \
    SMEMLINT_COMPOUND(Name, +) SMEMLINT_COMPOUND(Name, -) SMEMLINT_COMPOUND(Name, *) SMEMLINT_COMPOUND(Name, /) \
  };
SMEMLINT_TINY_FLOAT(Float8_e4m3fn)
SMEMLINT_TINY_FLOAT(Float8_e4m3fnuz)
SMEMLINT_TINY_FLOAT(Float8_e5m2)
SMEMLINT_TINY_FLOAT(Float8_e5m2fnuz)
SMEMLINT_TINY_FLOAT(Float8_e8m0fnu)

#define SMEMLINT_WRAPPER(Name, Integer)                                  \
  struct Name {                                                          \
    using underlying = Integer;                                          \
    Integer val_;                                                        \
    Name() = default;                                                    \
    __host__ __device__ explicit Name(Integer value) : val_(value) {}    \
  };
SMEMLINT_WRAPPER(qint8, int8_t)
SMEMLINT_WRAPPER(quint8, uint8_t)
SMEMLINT_WRAPPER(qint32, int32_t)
SMEMLINT_WRAPPER(quint4x2, uint8_t)
SMEMLINT_WRAPPER(quint2x4, uint8_t)
SMEMLINT_WRAPPER(bits1x8, uint8_t)
SMEMLINT_WRAPPER(bits2x4, uint8_t)
SMEMLINT_WRAPPER(bits4x2, uint8_t)
SMEMLINT_WRAPPER(bits8, uint8_t)
SMEMLINT_WRAPPER(bits16, uint16_t)
SMEMLINT_WRAPPER(Float4_e2m1fn_x2, uint8_t)

template <class T>
struct alignas(2 * sizeof(T)) complex {
  using value_type = T;
  T real_ = T(0);
  T imag_ = T(0);

  constexpr complex() = default;
  __host__ __device__ constexpr complex(const T& re, const T& im = T(0)) : real_(re), imag_(im) {}
  template <class U>
  __host__ __device__ constexpr complex(const complex<U>& other) : real_(other.real_), imag_(other.imag_) {}
  __host__ __device__ constexpr T real() const { return real_; }
  __host__ __device__ constexpr T imag() const { return imag_; }
  __host__ __device__ constexpr void real(T value) { real_ = value; }
  __host__ __device__ constexpr void imag(T value) { imag_ = value; }
  __host__ __device__ explicit constexpr operator bool() const { return real_ || imag_; }

#define SMEMLINT_COMPLEX(op, re, im)                                                                \
  __host__ __device__ friend constexpr complex operator op(const complex& a, const complex& b) {   \
    return complex(re, im);                                                                         \
  }                                                                                                 \
  __host__ __device__ constexpr complex& operator op##=(const complex& b) { return *this = *this op b; }
  SMEMLINT_COMPLEX(+, a.real_ + b.real_, a.imag_ + b.imag_)
  SMEMLINT_COMPLEX(-, a.real_ - b.real_, a.imag_ - b.imag_)
  SMEMLINT_COMPLEX(*, a.real_ * b.real_ - a.imag_ * b.imag_, a.real_ * b.imag_ + a.imag_ * b.real_)
  SMEMLINT_COMPLEX(/, (a.real_ * b.real_ + a.imag_ * b.imag_) / (b.real_ * b.real_ + b.imag_ * b.imag_),
                   (a.imag_ * b.real_ - a.real_ * b.imag_) / (b.real_ * b.real_ + b.imag_ * b.imag_))
  __host__ __device__ friend constexpr complex operator-(const complex& a) { return complex(-a.real_, -a.imag_); }
  __host__ __device__ friend constexpr bool operator==(const complex& a, const complex& b) {
    return a.real_ == b.real_ && a.imag_ == b.imag_;
  }
  __host__ __device__ friend constexpr bool operator!=(const complex& a, const complex& b) { return !(a == b); }
};

template <class T>
__host__ __device__ complex<T> polar(T length, T angle) {
  return {length * ::cos(angle), length * ::sin(angle)};
}
template <class T>
constexpr T pi = T(3.14159265358979323846);
template <class To, class From>
__host__ __device__ To convert(From value) {
  return static_cast<To>(value);
}

template <class T>
typename T::underlying underlyingOf(int);
template <class T>
T underlyingOf(...);
template <class T>
using underlying_type = decltype(underlyingOf<T>(0));

template <class T>
struct is_complex : std::false_type {};
template <class T>
struct is_complex<complex<T>> : std::true_type {};
template <class T>
struct scalar_value_type {
  using type = T;
};
template <class T>
struct scalar_value_type<complex<T>> : scalar_value_type<T> {};

__device__ inline Half __ldg(const Half* address) { return *address; }
__device__ inline BFloat16 __ldg(const BFloat16* address) { return *address; }

#define SMEMLINT_SCALAR_TYPES(X)                                                                            \
  X(Float, float) X(Double, double) X(Half, c10::Half) X(Byte, uint8_t) X(Char, int8_t) X(Short, int16_t)    \
  X(Int, int) X(Long, int64_t) X(ComplexHalf, c10::complex<c10::Half>)                                      \
  X(ComplexFloat, c10::complex<float>) X(ComplexDouble, c10::complex<double>) X(Bool, bool) X(QInt8, qint8) \
  X(QUInt8, quint8) X(QInt32, qint32) X(BFloat16, c10::BFloat16) X(QUInt4x2, quint4x2) X(QUInt2x4, quint2x4) \
  X(Bits1x8, bits1x8) X(Bits2x4, bits2x4) X(Bits4x2, bits4x2) X(Bits8, bits8) X(Bits16, bits16)             \
  X(Float8_e5m2, c10::Float8_e5m2) X(Float8_e4m3fn, c10::Float8_e4m3fn)                                     \
  X(Float8_e5m2fnuz, c10::Float8_e5m2fnuz) X(Float8_e4m3fnuz, c10::Float8_e4m3fnuz) X(UInt16, uint16_t)     \
  X(UInt32, uint32_t) X(UInt64, uint64_t) X(Float8_e8m0fnu, c10::Float8_e8m0fnu)                            \
  X(Float4_e2m1fn_x2, c10::Float4_e2m1fn_x2)

#define SMEMLINT_ENUMERATOR(Name, Type) Name,
enum class ScalarType : int8_t { SMEMLINT_SCALAR_TYPES(SMEMLINT_ENUMERATOR) Undefined };

template <class T>
struct CppTypeToScalarType;
namespace impl {
template <ScalarType>
struct ScalarTypeToCPPType;
template <ScalarType kType>
using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<kType>::type;
}  // namespace impl

#define SMEMLINT_MAPPING(Name, Type)                                                        \
  constexpr ScalarType k##Name = ScalarType::Name;                                          \
  template <>                                                                               \
  struct CppTypeToScalarType<Type> : std::integral_constant<ScalarType, k##Name> {};        \
  template <>                                                                               \
  struct impl::ScalarTypeToCPPType<k##Name> {                                               \
    using type = Type;                                                                      \
    static Type t;                                                                          \
  };
SMEMLINT_SCALAR_TYPES(SMEMLINT_MAPPING)
constexpr ScalarType kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble, kUInt8 = kByte, kInt8 = kChar,
                     kInt16 = kShort, kInt32 = kInt, kInt64 = kLong, kF16 = kHalf, kF32 = kFloat, kF64 = kDouble,
                     kU8 = kByte, kI8 = kChar, kI16 = kShort, kI32 = kInt, kI64 = kLong;
std::ostream& operator<<(std::ostream&, ScalarType);
const char* toString(ScalarType);
size_t elementSize(ScalarType);

}  // namespace c10

namespace std {
#define SMEMLINT_LIMITS(Name)                                                                   \
  template <>                                                                                   \
  struct numeric_limits<c10::Name> : numeric_limits<float> {};
SMEMLINT_LIMITS(Half)
SMEMLINT_LIMITS(BFloat16)
SMEMLINT_LIMITS(Float8_e4m3fn)
SMEMLINT_LIMITS(Float8_e4m3fnuz)
SMEMLINT_LIMITS(Float8_e5m2)
SMEMLINT_LIMITS(Float8_e5m2fnuz)

#define SMEMLINT_OF_COMPLEX(Result, name, value) \
  template <class T>                             \
  __host__ __device__ Result name(const c10::complex<T>& z) { return value; }
SMEMLINT_OF_COMPLEX(T, real, z.real_)
SMEMLINT_OF_COMPLEX(T, imag, z.imag_)
SMEMLINT_OF_COMPLEX(T, norm, z.real_ * z.real_ + z.imag_ * z.imag_)
SMEMLINT_OF_COMPLEX(T, abs, ::sqrt(norm(z)))
SMEMLINT_OF_COMPLEX(c10::complex<T>, conj, c10::complex<T>(z.real_, -z.imag_))
SMEMLINT_OF_COMPLEX(c10::complex<T>, exp, c10::complex<T>(::exp(z.real_) * ::cos(z.imag_), ::exp(z.real_) * ::sin(z.imag_)))
}  // namespace std
