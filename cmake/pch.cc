/*!
 * \file pch.cc
 * \brief Gives the precompiled header a target to belong to.
 */
