/*!
 * \file mlir.h
 * \brief Ingot's dialect and passes, for a project that has its own MLIR 22. See docs/cpp.md.
 */
#pragma once

namespace mlir {
class DialectRegistry;
class OpPassManager;
}  // namespace mlir

namespace ingot {

/*! \brief Adds `gk`, and the dialect `func` that its graphs are written in. */
void registerDialects(mlir::DialectRegistry& registry);

/*! \brief Makes `gk-expand`, `gk-fuse` and the rest known to pipelines that are given as text. */
void registerPasses();

/*! \brief Adds the passes that take a `func.func` of gk ops to kernels, planned for a usual CPU. */
void addFusionPasses(mlir::OpPassManager& functionPasses);

}  // namespace ingot
