/*!
 * \file expr.h
 * \brief Integer expressions over named sizes and loop indices, always in canonical form.
 */
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/raw_ostream.h"

namespace ingot::gk {

struct AtomData;
/*! \brief A factor that is not a polynomial of anything simpler. */
using Atom = std::shared_ptr<const AtomData>;

/*! \brief A coefficient times a sorted, non-empty product of atoms. */
struct Term {
  int64_t coefficient = 1;
  llvm::SmallVector<Atom, 2> factors;
};

/*!
 * \brief A polynomial over atoms: an extent, or an offset into a tensor.
 *
 * Expressions that compare equal have the same value. Unequal ones may still have it. Named sizes
 * are taken to be non-negative, and divisors to be positive.
 */
class Expr {
 public:
  Expr(int64_t constant = 0) : constant_(constant) {}  // NOLINT(google-explicit-constructor)
  Expr(int64_t constant, std::vector<Term> terms);
  explicit Expr(const Term& term) : Expr(0, {term}) {}

  static Expr symbol(llvm::StringRef name);
  /*! \brief A variable that takes values in [0, extent). */
  static Expr index(unsigned id, const Expr& extent);

  int64_t constantPart() const { return constant_; }
  llvm::ArrayRef<Term> terms() const {
    return terms_ ? llvm::ArrayRef<Term>(*terms_) : llvm::ArrayRef<Term>();
  }
  std::optional<int64_t> asConstant() const {
    return terms_ ? std::nullopt : std::optional(constant_);
  }
  /*! \brief The atom, if the expression is exactly one. */
  const AtomData* asAtom() const;
  /*! \brief Whether no index occurs in it. */
  bool isInvariant() const;

  /*! \brief Visits every atom, nested ones too, but not the extents of indices. */
  void walk(llvm::function_ref<void(const AtomData&)> visit) const;
  /*! \brief Replaces the atoms for which `replacement` has a value, and simplifies. */
  Expr replace(llvm::function_ref<std::optional<Expr>(const AtomData&)> replacement) const;
  /*! \brief The value of an invariant expression when every named size is `size`. */
  int64_t assuming(int64_t size) const;
  std::string str() const;

  friend bool operator==(const Expr& a, const Expr& b) { return compare(a, b) == 0; }
  friend bool operator<(const Expr& a, const Expr& b) { return compare(a, b) < 0; }
  friend llvm::hash_code hash_value(const Expr& expr);

  static int compare(const Expr& a, const Expr& b);
  static int compare(const Atom& a, const Atom& b);

 private:
  int64_t constant_;
  std::shared_ptr<const std::vector<Term>> terms_;
};

struct AtomData {
  enum class Kind : uint8_t { kSymbol, kIndex, kFloorDiv, kMod, kMin, kMax, kBroadcast, kClamp };
  Kind kind;
  Expr lhs;
  Expr rhs;  //!< For an index or a clamp, the extent.
  std::string name;
  unsigned id = 0;
  bool invariant = true;

  /*! \brief The expression that is this atom alone, not simplified. */
  Expr wrap() const;
};

/*! \brief The extents of a tensor, outermost first. */
using Shape = llvm::SmallVector<Expr, 4>;

Expr operator+(const Expr& a, const Expr& b);
Expr operator-(const Expr& a, const Expr& b);
Expr operator*(const Expr& a, const Expr& b);
Expr product(llvm::ArrayRef<Expr> factors);

Expr floorDiv(const Expr& a, const Expr& b);
Expr ceilDiv(const Expr& a, const Expr& b);
Expr mod(const Expr& a, const Expr& b);
Expr min(const Expr& a, const Expr& b);
Expr max(const Expr& a, const Expr& b);
/*! \brief The extent that `a` and `b` broadcast to: the one that is not 1. */
Expr broadcastExtent(const Expr& a, const Expr& b);
/*! \brief `a` where it lies in [0, extent). Elsewhere, nothing read through it is used. */
Expr clamp(const Expr& a, const Expr& extent);
/*! \brief Applies the two-operand function that builds atoms of `kind`. */
Expr apply(AtomData::Kind kind, const Expr& a, const Expr& b);
/*! \brief The name under which that function is printed. */
llvm::StringRef nameOf(AtomData::Kind kind);

/*! \brief a / b, if b divides a as a polynomial. */
std::optional<Expr> exactDiv(const Expr& a, const Expr& b);
/*! \brief Whether `a >= 0` can be proved from the ranges of its atoms. */
bool isNonNegative(const Expr& a);
/*! \brief Whether `0 <= a < extent` can be proved. */
bool isWithin(const Expr& a, const Expr& extent);
/*! \brief Rewrites `floordiv(x, s) * s + mod(x, s)` as `x`. */
Expr recombine(const Expr& a);

llvm::raw_ostream& operator<<(llvm::raw_ostream& out, const Expr& expr);
/*! \brief Formats a shape as `[4, n]`. */
std::string toString(llvm::ArrayRef<Expr> shape);

}  // namespace ingot::gk
