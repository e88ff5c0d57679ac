/*!
 * \file passes.cc
 * \brief Registers the fusion passes by name.
 */
#include "passes/fusion/passes.h"

namespace ingot::passes {
namespace {
#define GEN_PASS_REGISTRATION
#include "passes/fusion/passes.h.inc"
}  // namespace

void registerFusionPasses() { registerPasses(); }

}  // namespace ingot::passes
