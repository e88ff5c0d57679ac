/*!
 * \file cusolver.cc
 * \brief Factors and solves each matrix of a batch with cuSOLVER and cuBLAS.
 *
 * Like LAPACK, they read a row-major matrix as its transposition: our lower triangle is their upper
 * one, and their QR factorisation our LQ.
 */
#include <cublas_v2.h>
#include <cusolverDn.h>

#include <cmath>

#include "runtime/cuda/libraries.h"
#include "runtime/routines/matrices.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
/*! \brief A member `name` that is the library's function for `Real`. */
#define INGOT_IMPORT_REAL(prefix, name, suffix)                                                  \
  using name##Type = std::conditional_t<sizeof(Real) == 4, decltype(&::prefix##S##name##suffix), \
                                        decltype(&::prefix##D##name##suffix)>;                   \
  name##Type name = reinterpret_cast<name##Type>(                                                \
      find(sizeof(Real) == 4 ? #prefix "S" #name #suffix : #prefix "D" #name #suffix))
// NOLINTEND(bugprone-macro-parentheses)

namespace ingot::runtime::cuda {
namespace {

constexpr cublasFillMode_t kUpper = CUBLAS_FILL_MODE_UPPER;

template <typename Real>
struct Dense : SharedLibrary {
  Dense() : SharedLibrary({"libcusolver.so.12", "libcusolver.so.11"}) {}

  INGOT_IMPORT(cusolverDnCreate);
  INGOT_IMPORT(cusolverDnDestroy);
  INGOT_IMPORT(cusolverDnSetStream);
  INGOT_IMPORT_REAL(cusolverDn, potrf_bufferSize, );
  INGOT_IMPORT_REAL(cusolverDn, potrf, );
  INGOT_IMPORT_REAL(cusolverDn, getrf_bufferSize, );
  INGOT_IMPORT_REAL(cusolverDn, getrf, );
  INGOT_IMPORT_REAL(cusolverDn, getrs, );
  INGOT_IMPORT_REAL(cusolverDn, geqrf_bufferSize, );
  INGOT_IMPORT_REAL(cusolverDn, geqrf, );
  INGOT_IMPORT_REAL(cusolverDn, orgqr_bufferSize, );
  INGOT_IMPORT_REAL(cusolverDn, orgqr, );
  INGOT_IMPORT_REAL(cusolverDn, syevd_bufferSize, );
  INGOT_IMPORT_REAL(cusolverDn, syevd, );

  // cuSOLVER depends on the cuBLAS of its own release, and so these are found through it.
  INGOT_IMPORT(cublasCreate);
  INGOT_IMPORT(cublasDestroy);
  INGOT_IMPORT(cublasSetStream);
  INGOT_IMPORT(cublasGetVectorAsync);
  INGOT_IMPORT(cublasSetVectorAsync);
  INGOT_IMPORT_REAL(cublas, geam, );
  INGOT_IMPORT_REAL(cublas, trttp, );
  INGOT_IMPORT_REAL(cublas, tpttr, );
  INGOT_IMPORT_REAL(cublas, trsm, _v2);

  static const Dense& get() {
    static const Dense functions;
    return functions;
  }
};

struct Handles {
  const Driver& cu;
  CUstream stream;
  cusolverDnHandle_t solver = nullptr;
  cublasHandle_t blas = nullptr;
};

/*! \brief Each function gives what is wrong with its matrix, or null. `status` is for the rest. */
template <typename Real>
class Factorizer {
 public:
  Factorizer(const Handles& handles, const Scratch& scratch, int rows, int columns)
      : h_(handles), scratch_(scratch), m_(rows), n_(columns) {}

  const char* cholesky(const Real* a, Real* l) {
    note(f_.potrf_bufferSize(h_.solver, kUpper, n_, l, n_, &room_));
    if (!reserve()) return nullptr;
    copy(l, a, count());
    note(f_.potrf(h_.solver, kUpper, n_, l, n_, work_, room_, info_));
    note(f_.trttp(h_.blas, kUpper, n_, l, n_, copy_));
    clear(l, count());
    note(f_.tpttr(h_.blas, kUpper, n_, copy_, l, n_));
    return failed() || std::isnan(fetch(l + count() - 1, 1)[0]) ? kIndefinite : nullptr;
  }

  const char* substitute(const Real* l, const Real* b, int width, Real* x) {
    if (std::ranges::count(fetch(l, n_, n_ + 1), 0) > 0) return kSingular;
    copy(x, b, int64_t{n_} * width);
    Real one = 1;
    note(f_.trsm(h_.blas, CUBLAS_SIDE_RIGHT, kUpper, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, width, n_,
                 &one, l, n_, x, width));
    return nullptr;
  }

  const char* invert(const Real* a, Real* inverse) {
    if (!factor(a) || failed()) return kSingular;
    clear(inverse, count());
    store(inverse, std::vector<Real>(n_, 1), n_ + 1);
    note(f_.getrs(h_.solver, CUBLAS_OP_N, n_, n_, copy_, n_, swaps_, inverse, n_, info_));
    return nullptr;
  }

  const char* pivots(const Real* a, Real* diagonal) {
    if (!factor(a)) return nullptr;
    std::vector<int> swaps = fetch(swaps_, n_);
    std::vector<Real> values = fetch(copy_, n_, n_ + 1);
    for (int i = 0; i < n_; ++i) values[i] *= swaps[i] == i + 1 ? 1 : -1;
    store(diagonal, values, 1);
    return nullptr;
  }

  const char* orthogonalize(const Real* a, Real* both) {
    int pitch = n_ + m_;
    int second = 0;
    note(f_.geqrf_bufferSize(h_.solver, n_, m_, both, pitch, &room_));
    note(f_.orgqr_bufferSize(h_.solver, n_, m_, m_, both, pitch, both, &second));
    room_ = std::max(room_, second);
    if (!reserve()) return nullptr;
    Real one = 1;
    Real zero = 0;
    clear(both, int64_t{m_} * pitch);
    note(f_.geam(h_.blas, CUBLAS_OP_N, CUBLAS_OP_N, n_, m_, &one, a, n_, &zero, both, pitch, both,
                 pitch));
    note(f_.geqrf(h_.solver, n_, m_, both, pitch, scales_, work_, room_, info_));
    note(f_.trttp(h_.blas, kUpper, m_, both, pitch, copy_));
    note(f_.tpttr(h_.blas, kUpper, m_, copy_, both + n_, pitch));
    note(f_.orgqr(h_.solver, n_, m_, m_, both, pitch, scales_, work_, room_, info_));
    return nullptr;
  }

  const char* eigen(const Real* a, Real* both) {
    constexpr cusolverEigMode_t kMode = CUSOLVER_EIG_MODE_VECTOR;
    Real* values = both + count();
    note(f_.syevd_bufferSize(h_.solver, kMode, kUpper, n_, both, n_, values, &room_));
    if (!reserve()) return nullptr;
    note(f_.trttp(h_.blas, kUpper, n_, a, n_, copy_));
    auto isFinite = [](Real x) { return std::isfinite(x); };
    if (!std::ranges::all_of(fetch(copy_, (count() + n_) / 2), isFinite)) return kNotFinite;
    copy(both, a, count());
    note(f_.syevd(h_.solver, kMode, kUpper, n_, both, n_, values, work_, room_, info_));
    return failed() ? kUnconverged : nullptr;
  }

  Status status;

 private:
  int64_t count() const { return int64_t{m_} * n_; }

  void note(CUresult result) {
    if (status.ok()) status = h_.cu.check(result, "factorise a matrix");
  }
  void note(cusolverStatus_t result) {
    if (status.ok() && result) status = failure("cuSOLVER: error ", static_cast<int>(result));
  }
  void note(cublasStatus_t result) {
    if (status.ok() && result) status = failure("cuBLAS: error ", static_cast<int>(result));
  }

  /*! \brief Divides the scratch, with `room_` elements for the library's own work. */
  bool reserve() {
    auto padded = [](int64_t elements) { return (elements + 63) / 64 * 64; };
    int64_t vector = padded(m_);
    Result<void*> memory = scratch_((padded(count()) + 3 * vector + room_) * sizeof(Real));
    if (status.ok()) status = memory.status();
    if (!status.ok()) return false;
    copy_ = static_cast<Real*>(*memory);
    scales_ = copy_ + padded(count());
    swaps_ = reinterpret_cast<int*>(scales_ + vector);
    info_ = reinterpret_cast<int*>(scales_ + 2 * vector);
    work_ = scales_ + 3 * vector;
    return true;
  }

  void copy(Real* to, const Real* from, int64_t elements) {
    note(h_.cu.cuMemcpyAsync(onDevice(to), onDevice(from), elements * sizeof(Real), h_.stream));
  }
  void clear(Real* to, int64_t elements) {
    note(h_.cu.cuMemsetD8Async(onDevice(to), 0, elements * sizeof(Real), h_.stream));
  }

  template <typename T>
  std::vector<T> fetch(const T* from, int64_t elements, int stride = 1) {
    std::vector<T> values(elements);
    note(f_.cublasGetVectorAsync(elements, sizeof(T), from, stride, values.data(), 1, h_.stream));
    note(h_.cu.cuStreamSynchronize(h_.stream));
    return values;
  }
  void store(Real* to, const std::vector<Real>& values, int stride) {
    note(f_.cublasSetVectorAsync(n_, sizeof(Real), values.data(), 1, to, stride, h_.stream));
    note(h_.cu.cuStreamSynchronize(h_.stream));
  }

  bool failed() { return fetch(info_, 1)[0] != 0; }

  /*! \brief Leaves L and U in `copy_`. */
  bool factor(const Real* a) {
    note(f_.getrf_bufferSize(h_.solver, n_, n_, const_cast<Real*>(a), n_, &room_));
    if (!reserve()) return false;
    copy(copy_, a, count());
    note(f_.getrf(h_.solver, n_, n_, copy_, n_, work_, swaps_, info_));
    return true;
  }

  const Dense<Real>& f_ = Dense<Real>::get();
  const Handles& h_;
  const Scratch& scratch_;
  int m_;
  int n_;
  int room_ = 0;
  Real* copy_ = nullptr;
  Real* scales_ = nullptr;
  Real* work_ = nullptr;
  int* swaps_ = nullptr;
  int* info_ = nullptr;
};

class Cusolver : public Solver {
 public:
  Cusolver(const Driver& driver, CUstream stream) : handles_{driver, stream} {}
  ~Cusolver() override {
    if (handles_.solver) f_.cusolverDnDestroy(handles_.solver);
    if (handles_.blas) f_.cublasDestroy(handles_.blas);
  }

  bool open() {
    return !f_.cusolverDnCreate(&handles_.solver) && !f_.cublasCreate(&handles_.blas) &&
           !f_.cusolverDnSetStream(handles_.solver, handles_.stream) &&
           !f_.cublasSetStream(handles_.blas, handles_.stream);
  }

  Status run(Routine routine, RoutineTensors tensors, const Scratch& scratch) override {
    if (Status fits = checkMatrixLimits(tensors); !fits.ok()) return fits;
    return tensors[0].dtype == DType::kFloat32 ? runOn<float>(routine, tensors, scratch)
                                               : runOn<double>(routine, tensors, scratch);
  }

 private:
  template <typename Real>
  Status runOn(Routine routine, RoutineTensors tensors, const Scratch& scratch) {
    std::span<const int64_t> shape = tensors[0].shape;
    Factorizer<Real> one(handles_, scratch, static_cast<int>(shape[1]), static_cast<int>(shape[2]));
    for (int64_t matrix = 0; matrix < shape[0]; ++matrix) {
      const char* fault = solveMatrix<Real>(one, routine, tensors, matrix);
      if (!one.status.ok()) return one.status;
      if (fault) return refuseMatrix(matrix, fault);
    }
    return {};
  }

  const Dense<float>& f_ = Dense<float>::get();
  Handles handles_;
};

}  // namespace

Result<std::unique_ptr<Solver>> openCusolver(const Driver& driver, CUstream stream) {
  for (const std::string& problem : {Dense<float>::get().problem, Dense<double>::get().problem}) {
    if (!problem.empty()) return failure("it needs cuSOLVER: ", problem);
  }
  auto solver = std::make_unique<Cusolver>(driver, stream);
  if (!solver->open()) return failure("cannot start cuSOLVER");
  return std::unique_ptr<Solver>(std::move(solver));
}

}  // namespace ingot::runtime::cuda
