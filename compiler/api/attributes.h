/*!
 * \file attributes.h
 * \brief The public form of an op's attributes, to and from MLIR's.
 */
#pragma once

#include "expanders/composite.h"
#include "ingot/graph.h"

namespace ingot::detail {

/*! \brief Fails on an attribute that the composite does not take, which would be ignored. */
expanders::Options optionsOf(expanders::Scope& scope, const expanders::Composite& composite,
                             const Attributes& attributes);

/*! \brief Declares an attribute by its default. It borrows both arguments. */
expanders::Option declareOption(const std::string& name, const Attribute& fallback);

/*! \brief The checked value of each attribute of `declared`. */
Attributes readAttributes(const expanders::Options& options, const Attributes& declared);

}  // namespace ingot::detail
