/*!
 * \file example.cc
 * \brief Parses an example and runs the interpreter on it.
 */
#include "test/interpreter/example.h"

#include "compiler/reference/interpreter.h"
#include "mlir/Parser/Parser.h"
#include "runtime/thread_pool.h"
#include "test/interpreter/values.h"

namespace ingot::test {
namespace {

mlir::MLIRContext* context() {
  static mlir::MLIRContext shared(mlir::MLIRContext::Threading::DISABLED);
  shared.loadDialect<gk::GKDialect, mlir::func::FuncDialect>();
  return &shared;
}

runtime::Executor& executor() {
  static runtime::ThreadPool pool(2);
  return pool;
}

std::string spellOutTypes(const std::string& text) {
  std::string result;
  for (char letter : text) {
    if (letter == '<' && (result.ends_with(' ') || result.ends_with('('))) result += "tensor";
    result += letter;
  }
  return result;
}

}  // namespace

Example::Example(const std::string& arguments, const std::string& body,
                 const std::vector<Numbers>& inputs, NamedSizes sizes)
    : sizes_(std::move(sizes)) {
  std::string text = spellOutTypes("func.func @example(" + arguments + ") {" + body + "\nreturn }");
  graph_ = mlir::parseSourceString(text, context());
  if (!graph_) llvm::reportFatalUsageError("cannot parse " + llvm::Twine(text));
  mlir::Operation* exit = graph().front().getTerminator();
  exit->setOperands(exit->getPrevNode()->getResults());
  graph().setType(
      mlir::FunctionType::get(context(), graph().getArgumentTypes(), result().getType()));
  for (auto [argument, numbers] : llvm::zip_equal(graph().getArguments(), inputs)) {
    inputs_.push_back(fill(argument, numbers));
  }
}

mlir::Value Example::result() const { return graph().front().getTerminator()->getOperand(0); }

runtime::Tensor Example::fill(mlir::Value like, const Numbers& numbers) const {
  runtime::Tensor tensor = std::move(
      *runtime::Tensor::allocate(reference::dtypeOf(like), reference::shapeOf(like, sizes_)));
  runtime::TensorView view = tensor.view();
  for (int64_t i = 0, count = countNumbers(view); i < count; ++i) {
    setNumber(view, i, numbers[i % numbers.size()]);
  }
  return tensor;
}

std::vector<reference::Element> Example::elements() const {
  int64_t parts = gk::isComplex(gk::elementOf(result())) ? 2 : 1;
  std::vector<reference::Element> all(reference::evaluate(gk::elementCount(result()), sizes_) *
                                      parts);
  llvm::cantFail(reference::interpret(graph().front(), inputs(), sizes_, executor(),
                                      [&](const reference::ResultBatch& batch) {
                                        for (auto [i, offset] : llvm::enumerate(batch.offsets)) {
                                          all[offset * parts + batch.part] = batch.elements[i];
                                        }
                                      }));
  return all;
}

std::string Example::failure() const {
  return llvm::toString(reference::interpret(graph().front(), inputs(), sizes_, executor(),
                                             [](const reference::ResultBatch&) {}));
}

reference::Comparison Example::compare(const Numbers& numbers) const {
  runtime::Tensor tensor = fill(result(), numbers);
  llvm::Expected<reference::Comparison> comparison =
      reference::compare(graph().front(), inputs(), std::array{tensor.view()}, sizes_, executor());
  if (!comparison) llvm::reportFatalUsageError(comparison.takeError());
  return *comparison;
}

testing::AssertionResult Example::gives(const Numbers& numbers) const {
  reference::Comparison comparison = compare(numbers);
  if (comparison.mismatch) return testing::AssertionFailure() << comparison.mismatch->text;
  if (comparison.loose) return testing::AssertionFailure() << comparison.loose << " loose bounds";
  return testing::AssertionSuccess();
}

}  // namespace ingot::test
