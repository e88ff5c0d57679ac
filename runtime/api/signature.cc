/*!
 * \file signature.cc
 * \brief Writes the extents of a plan as formulas, and answers questions about its tensors.
 */
#include "runtime/api/signature.h"

#include "runtime/api/loaded_model.h"

namespace ingot::runtime::api {
namespace {

using Kind = SizeOp::Kind;

/*! \brief A program that reuses its values can stand for a formula of any length. */
constexpr size_t kLongestFormula = 1024;

std::string formulaOf(const Plan& plan, const SizeOp& op, const std::vector<std::string>& known) {
  if (op.kind == Kind::kConstant) return std::to_string(op.a);
  if (op.kind == Kind::kSymbol) return plan.symbols[op.a];
  if (op.kind == Kind::kMeasured) return plan.measured[op.a];
  const std::string& a = known[op.a];
  const std::string& b = known[op.b];
  if (a == "?" || b == "?" || a.size() + b.size() > kLongestFormula) return "?";
  auto factor = [&](int64_t id) {
    return plan.sizeProgram[id].kind == Kind::kAdd ? "(" + known[id] + ")" : known[id];
  };
  if (op.kind == Kind::kAdd) return a + " + " + b;
  if (op.kind == Kind::kMul) return factor(op.a) + " * " + factor(op.b);
  const char* function = op.kind == Kind::kFloorDiv ? "floordiv("
                         : op.kind == Kind::kMod    ? "mod("
                         : op.kind == Kind::kMin    ? "min("
                                                    : "max(";
  return function + a + ", " + b + ")";
}

std::vector<std::string> formulasOf(const Plan& plan, std::span<const SizeId> wanted) {
  std::vector<bool> isNeeded(plan.sizeProgram.size());
  for (SizeId id : wanted) isNeeded[id] = true;
  for (size_t id = isNeeded.size(); id-- > 0;) {
    const SizeOp& op = plan.sizeProgram[id];
    if (isNeeded[id] && op.kind >= Kind::kAdd && op.kind <= Kind::kMax)
      isNeeded[op.a] = isNeeded[op.b] = true;
  }
  std::vector<std::string> formulas(isNeeded.size());
  for (size_t id = 0; id < formulas.size(); ++id) {
    if (isNeeded[id]) formulas[id] = formulaOf(plan, plan.sizeProgram[id], formulas);
  }
  return formulas;
}

const ingot_tensor_spec* at(const std::vector<ingot_tensor_spec>& specs, size_t position) {
  return position < specs.size() ? &specs[position] : nullptr;
}

const DTypeInfo* infoOf(const ingot_dtype& dtype) {
  uint32_t number = numberOf(dtype);
  return number < kDTypes.size() ? &kDTypes[number] : nullptr;
}

}  // namespace

Signature::Signature(const Plan& plan) {
  std::vector<SizeId> ids;
  for (const std::vector<TensorSpec>* specs : {&plan.inputs, &plan.outputs}) {
    for (const TensorSpec& spec : *specs)
      ids.insert(ids.end(), spec.shape.begin(), spec.shape.end());
  }
  formulas_ = formulasOf(plan, ids);
  for (SizeId id : ids) {
    const SizeOp& op = plan.sizeProgram[id];
    extents_.push_back(op.kind == Kind::kConstant ? op.a : -1);
    sizes_.push_back(formulas_[id].c_str());
  }
  size_t first = 0;
  auto describe = [&](const TensorSpec& spec) {
    ingot_tensor_spec described = {spec.name.c_str(),
                                   static_cast<ingot_dtype>(spec.dtype),
                                   static_cast<int32_t>(spec.shape.size()),
                                   extents_.data() + first,
                                   sizes_.data() + first,
                                   spec.updates};
    first += spec.shape.size();
    return described;
  };
  for (const TensorSpec& spec : plan.inputs) inputs.push_back(describe(spec));
  for (const TensorSpec& spec : plan.outputs) outputs.push_back(describe(spec));
}

}  // namespace ingot::runtime::api

using namespace ingot::runtime;

static_assert(INGOT_COMPLEX128 + 1 == kDTypes.size());

const char* ingot_dtype_name(ingot_dtype dtype) {
  return api::infoOf(dtype) ? api::infoOf(dtype)->name.data() : nullptr;
}

int32_t ingot_dtype_bits(ingot_dtype dtype) {
  return api::infoOf(dtype) ? static_cast<int32_t>(8 * api::infoOf(dtype)->bytes) : 0;
}

const char* ingot_model_name(const ingot_model* model) { return model->model.plan().name.c_str(); }
const char* ingot_model_target(const ingot_model* model) {
  return nameOf(model->model.plan().device);
}

size_t ingot_model_input_count(const ingot_model* model) { return model->signature.inputs.size(); }
size_t ingot_model_output_count(const ingot_model* model) {
  return model->signature.outputs.size();
}

const ingot_tensor_spec* ingot_model_input(const ingot_model* model, size_t position) {
  return api::at(model->signature.inputs, position);
}

const ingot_tensor_spec* ingot_model_output(const ingot_model* model, size_t position) {
  return api::at(model->signature.outputs, position);
}
