/*!
 * \file ingot.cc
 * \brief `ingot`. See docs/command-line.md.
 */
#include "tools/command_line.h"

int main(int argc, char** argv) { ingot_main(argc, argv); }
