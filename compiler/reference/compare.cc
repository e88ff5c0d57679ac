/*!
 * \file compare.cc
 * \brief Compares each batch of the interpreter as it comes, and describes the first fault.
 */
#include "compiler/reference/compare.h"

#include <mutex>

#include "compiler/reference/float_rules.h"
#include "compiler/reference/interpreter.h"
#include "compiler/reference/program.h"
#include "llvm/Support/Format.h"

namespace ingot::reference {
namespace {

constexpr double kLooseShare = 0.05;

/*! \brief The wrong elements of one result. */
struct Faults {
  int64_t count = 0;
  std::pair<int64_t, int> first;  //!< Its offset and part.
  Element got;
  Element expected;

  void merge(const Faults& other) {
    int64_t total = count + other.count;
    if (other.count > 0 && (count == 0 || other.first < first)) *this = other;
    count = total;
  }
};

bool acceptsFloat(Element expected, double got) {
  if (distance(got, expected.real) > expected.error) return false;
  return !isExactZero(expected) || !hasSureSign(expected) ||
         std::signbit(got) == std::signbit(expected.real);
}

bool acceptsInteger(const IntegerFormat& format, Element expected, int64_t got) {
  return format.wrap(got) == got && format.distance(got, expected.integer) <= expected.error;
}

int64_t countLoose(std::span<const Element> elements, DType type) {
  if (llvm::all_of(elements, [](Element x) { return x.isExact(); })) return 0;
  auto sizeOf = [floats = isFloat(type), format = integerFormat(type)](Element x) {
    double size = floats ? std::abs(x.real) : format.distance(x.integer, 0);
    return size + x.error < kUnknown ? size : 0;
  };
  double typical = 0;
  for (Element x : elements) typical += sizeOf(x);
  typical /= static_cast<double>(elements.size());
  // An error that the type cannot resolve is tight, even on a value that underflows.
  double resolution = isFloat(type) ? 8 * floatFormat(type).smallest() : 0;
  return llvm::count_if(elements, [&](Element x) {
    return x.error > kLooseShare * (sizeOf(x) + typical) + resolution;
  });
}

std::string describe(const Faults& faults, const runtime::TensorView& tensor) {
  DType type = partOf(tensor.dtype);
  runtime::Shape position;
  for (auto [extent, stride] : llvm::zip_equal(tensor.shape, stridesOf(tensor.shape))) {
    position.push_back(faults.first.first / stride % extent);
  }
  std::string text;
  llvm::raw_string_ostream out(text);
  auto print = [&](Element x) {
    if (isFloat(type)) {
      out << llvm::format("%.*g", type == DType::kFloat64 ? 17 : 9, x.real);
    } else if (integerFormat(type).isSigned) {
      out << x.integer;
    } else {
      out << static_cast<uint64_t>(x.integer);
    }
  };
  bool complex = isComplex(tensor.dtype);
  out << faults.count << " of " << tensor.elements() * (complex ? 2 : 1)
      << " values are wrong, first at " << runtime::formatShape(position);
  if (complex) out << (faults.first.second ? " (imaginary part)" : " (real part)");
  out << ": got ";
  print(faults.got);
  out << ", expected ";
  print(faults.expected);
  out << " +- " << llvm::format("%.3g", std::abs(faults.expected.error));
  return text;
}

}  // namespace

llvm::Expected<Comparison> compare(mlir::Block& block, std::span<const runtime::TensorView> inputs,
                                   std::span<const runtime::TensorView> results,
                                   const NamedSizes& sizes, runtime::Executor& executor) {
  Comparison comparison;
  for (auto [position, value, given] :
       llvm::enumerate(block.getTerminator()->getOperands(), results)) {
    runtime::Shape shape = shapeOf(value, sizes);
    if (given.dtype == dtypeOf(value) && llvm::equal(given.shape, shape)) continue;
    comparison.mismatch = {
        position, (llvm::Twine("got ") + nameOf(given.dtype) + runtime::formatShape(given.shape) +
                   ", expected " + nameOf(dtypeOf(value)) + runtime::formatShape(shape))
                      .str()};
    return comparison;
  }

  std::mutex mutex;
  std::vector<Faults> faults(results.size());
  auto judge = [&](const ResultBatch& batch) {
    const runtime::TensorView& tensor = results[batch.result];
    DType type = partOf(tensor.dtype);
    IntegerFormat format = integerFormat(type);
    std::array<Element, kBatch> got;
    Memory{tensor.data, tensor.dtype, batch.part}.load(batch.offsets, got.data());

    Faults found;
    int64_t nans = 0;
    for (size_t i = 0; i < batch.offsets.size(); ++i) {
      Element expected = batch.elements[i];
      nans += isFloat(type) && std::isnan(expected.real) && expected.isExact();
      bool accepted = isFloat(type) ? acceptsFloat(expected, got[i].real)
                                    : acceptsInteger(format, expected, got[i].integer);
      if (!accepted) found.merge({1, {batch.offsets[i], batch.part}, got[i], expected});
    }
    int64_t loose = countLoose({batch.elements, batch.offsets.size()}, type);

    std::scoped_lock lock(mutex);
    faults[batch.result].merge(found);
    comparison.elements += std::ssize(batch.offsets);
    comparison.loose += loose;
    comparison.nans += nans;
  };
  if (llvm::Error error = interpret(block, inputs, sizes, executor, judge)) return error;

  auto wrong = llvm::find_if(faults, [](const Faults& found) { return found.count > 0; });
  if (wrong != faults.end()) {
    size_t result = wrong - faults.begin();
    comparison.mismatch = {result, describe(*wrong, results[result])};
  }
  return comparison;
}

}  // namespace ingot::reference
