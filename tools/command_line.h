/*!
 * \file command_line.h
 * \brief The whole of the `ingot` program. The shared library exports it for the wheel alone.
 */
#pragma once

extern "C" [[noreturn, gnu::visibility("default")]] void ingot_main(int argc, char** argv);
