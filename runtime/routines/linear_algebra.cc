/*!
 * \file linear_algebra.cc
 * \brief Factors and solves each matrix of a batch with LAPACK.
 *
 * LAPACK reads a row-major matrix as its transposition, so our lower triangle is its upper one, and
 * its QR factorisation our LQ.
 */
#include <cmath>
#include <cstring>
#include <mutex>

#include "runtime/routines/matrices.h"
#include "runtime/shared_library.h"

namespace ingot::runtime {
namespace {

template <typename Real>
class Lapack : public SharedLibrary {
  using Text = const char*;
  using Size = const int*;
  // Fortran passes the length of each text after all other arguments.
  using Length = size_t;

  template <typename... Arguments>
  struct Function {
    Function(Lapack* library, const char* name)
        : call(reinterpret_cast<void (*)(Arguments...)>(
              library->find(((sizeof(Real) == 4 ? "s" : "d") + std::string(name) + "_").c_str()))) {
    }
    void (*call)(Arguments...);
  };

 public:
  Lapack() : SharedLibrary({"libopenblas.so.0", "liblapack.so.3"}) {}

  Function<Text, Size, Real*, Size, int*, Length> potrf{this, "potrf"};
  Function<Text, Text, Text, Text, Size, Size, const Real*, const Real*, Size, Real*, Size, Length,
           Length, Length, Length>
      trsm{this, "trsm"};
  Function<Size, Size, Real*, Size, int*, int*> getrf{this, "getrf"};
  Function<Size, Real*, Size, const int*, Real*, Size, int*> getri{this, "getri"};
  Function<Size, Size, Real*, Size, Real*, Real*, Size, int*> geqrf{this, "geqrf"};
  Function<Size, Size, Size, Real*, Size, const Real*, Real*, Size, int*> orgqr{this, "orgqr"};
  Function<Text, Text, Size, Real*, Size, Real*, Real*, Size, int*, Size, int*, Length, Length>
      syevd{this, "syevd"};
};

/*! \brief One thread's storage. Each function gives what is wrong with the matrix, or null. */
template <typename Real>
class Solver {
 public:
  Solver(const Lapack<Real>& lapack, int rows, int columns)
      : lapack_(lapack), m_(rows), n_(columns) {}

  const char* cholesky(const Real* a, Real* l) {
    for (int64_t i = 0; i < n_; ++i)
      std::fill(std::copy_n(a + i * n_, i + 1, l + i * n_), l + (i + 1) * n_, 0);
    lapack_.potrf.call("U", &n_, l, &n_, &info_, 1);
    // Not every implementation stops at a NaN.
    return info_ != 0 || std::isnan(l[count() - 1]) ? kIndefinite : nullptr;
  }

  const char* substitute(const Real* l, const Real* b, int width, Real* x) {
    for (int64_t i = 0; i < n_; ++i) {
      if (l[i * n_ + i] == 0) return kSingular;
    }
    std::copy_n(b, int64_t{n_} * width, x);
    Real one = 1;
    lapack_.trsm.call("R", "U", "N", "N", &width, &n_, &one, l, &n_, x, &width, 1, 1, 1, 1);
    return nullptr;
  }

  const char* invert(const Real* a, Real* inverse) {
    factor(a, inverse);
    if (info_ != 0) return kSingular;
    int room = reserve(kBlock * n_);
    lapack_.getri.call(&n_, inverse, &n_, integers_.data(), work_.data(), &room, &info_);
    return nullptr;
  }

  const char* pivots(const Real* a, Real* diagonal) {
    copy_.resize(count());
    factor(a, copy_.data());
    for (int64_t i = 0; i < n_; ++i)
      diagonal[i] = copy_[i * n_ + i] * (integers_[i] == i + 1 ? 1 : -1);
    return nullptr;
  }

  const char* orthogonalize(const Real* a, Real* both) {
    int pitch = n_ + m_;
    for (int64_t i = 0; i < m_; ++i) std::copy_n(a + i * n_, n_, both + i * pitch);
    copy_.resize(m_);
    int room = reserve(kBlock * m_);
    lapack_.geqrf.call(&n_, &m_, both, &pitch, copy_.data(), work_.data(), &room, &info_);
    for (Real* row = both; row < both + int64_t{m_} * pitch; row += pitch)
      std::fill(std::copy_n(row, (row - both) / pitch + 1, row + n_), row + pitch, 0);
    lapack_.orgqr.call(&n_, &m_, &m_, both, &pitch, copy_.data(), work_.data(), &room, &info_);
    return nullptr;
  }

  const char* eigen(const Real* a, Real* both) {
    for (int64_t i = 0; i < n_; ++i) {
      if (!std::all_of(a + i * n_, a + i * n_ + i + 1, [](Real x) { return std::isfinite(x); }))
        return kNotFinite;
    }
    std::copy_n(a, count(), both);
    int room = reserve(1 + kBlock * n_ + 2 * n_ * n_);
    int integers = 3 + 5 * n_;
    integers_.resize(integers);
    lapack_.syevd.call("V", "U", &n_, both, &n_, both + count(), work_.data(), &room,
                       integers_.data(), &integers, &info_, 1, 1);
    return info_ != 0 ? kUnconverged : nullptr;
  }

 private:
  static constexpr int kBlock = 64;

  int64_t count() const { return int64_t{m_} * n_; }
  int reserve(int room) {
    work_.resize(room);
    return room;
  }
  void factor(const Real* a, Real* factors) {
    std::copy_n(a, count(), factors);
    integers_.resize(n_);
    lapack_.getrf.call(&n_, &n_, factors, &n_, integers_.data(), &info_);
  }

  const Lapack<Real>& lapack_;
  int m_;
  int n_;
  int info_ = 0;
  std::vector<Real> work_;
  std::vector<Real> copy_;
  std::vector<int> integers_;
};

template <typename Real>
Status solveBatch(Routine routine, RoutineTensors tensors, Executor& executor) {
  static const Lapack<Real> lapack;
  if (!lapack.problem.empty())
    return failure("needs LAPACK, such as Debian's libopenblas0 or liblapack3: ", lapack.problem);
  if (Status fits = checkMatrixLimits(tensors); !fits.ok()) return fits;
  int64_t batch = tensors[0].shape[0];
  int64_t rows = tensors[0].shape[1];
  int64_t columns = tensors[0].shape[2];

  std::mutex mutex;
  std::pair<int64_t, const char*> first(batch, nullptr);
  auto solve = [&](int64_t begin, int64_t end) {
    Solver<Real> solver(lapack, static_cast<int>(rows), static_cast<int>(columns));
    for (int64_t i = begin; i < end; ++i) {
      const char* fault = solveMatrix<Real>(solver, routine, tensors, i);
      if (!fault) continue;
      std::scoped_lock lock(mutex);
      if (i < first.first) first = {i, fault};
      return;
    }
  };
  // The library shares a large matrix among threads of its own.
  constexpr int64_t kSmallMatrix = 64 * 64;
  int64_t each = tensors.back().elements() / batch + rows * columns;
  shareOut(executor, batch, each <= 2 * kSmallMatrix ? batch * (each * rows / 4 + 200) : 0, solve);
  return first.second ? refuseMatrix(first.first, first.second) : Status();
}

}  // namespace

Status callLapack(Routine routine, RoutineTensors tensors, Executor& executor) {
  if (tensors[0].dtype == DType::kFloat32) return solveBatch<float>(routine, tensors, executor);
  return solveBatch<double>(routine, tensors, executor);
}

}  // namespace ingot::runtime
