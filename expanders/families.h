/*!
 * \file families.h
 * \brief The families of composites. Each is defined in the file of its name.
 */
#pragma once

#include "expanders/composite.h"

namespace ingot::expanders {

using Family = std::vector<Composite>;

Family activations();
Family batchNormalization();
Family bits();
Family blockAttention();
Family complexNumbers();
Family contractions();
Family convolution();
Family cumulative();
Family diagonals();
Family elementaryFunctions();
Family elementwise();
Family indexing();
Family layerNormalization();
Family layout();
Family linearAlgebra();
Family losses();
Family optimizers();
Family ordering();
Family products();
Family randomNumbers();
Family resizing();
Family scatters();
Family selection();
Family signs();
Family sparseMatrices();
Family sparseRows();
Family specialFunctions();
Family statistics();

/*! \brief A function of each float, which rounds a 16-bit result only once. */
inline Composite pointwise(llvm::StringRef name, llvm::StringRef summary,
                           Tensor (*formula)(const Tensor&)) {
  return {.name = name,
          .inputs = {{"x"}},
          .outputs = {{"y", "x"}},
          .summary = summary,
          .formula = [formula](const Call& call) -> Results { return formula(call[0]); }};
}

}  // namespace ingot::expanders
