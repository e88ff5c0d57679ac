/*!
 * \file elements.h
 * \brief How each real element type is held in memory and in registers, and converted.
 */
#pragma once

#include "codegen/common/ir.h"

namespace ingot::codegen {

/*! \brief 16-bit floats are computed in `f32`, and integers are signless. */
mlir::Type registerType(mlir::Type element);
/*! \brief Bools are stored as `i8`, and 16-bit floats as `i16`. */
mlir::Type storageType(mlir::Type element);

mlir::Value decode(Ir& b, mlir::Value stored, mlir::Type element);
/*! \brief The stored form of a value, rounded to nearest. */
mlir::Value encode(Ir& b, mlir::Value value, mlir::Type element);

/*! \brief `gk.cast` on register values. It never calls a library. */
mlir::Value convert(Ir& b, mlir::Value value, mlir::Type from, mlir::Type to);

}  // namespace ingot::codegen
