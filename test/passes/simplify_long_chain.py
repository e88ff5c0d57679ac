"""Prints a chain of 100,000 ops, which overflows the stack of any pass that recurses along it."""

# RUN: %python %s | ingot-opt --gk-simplify --gk-contract | FileCheck %s --implicit-check-not=gk.
# CHECK-COUNT-25000: gk.fma

WIDE = "tensor<2x3xf32>"
TALL = "tensor<3x2xf32>"
LINKS = 25_000

print(f"func.func @chain(%x: {WIDE}) -> {WIDE} {{")
print(f"  %v0 = gk.transpose %x [1, 0] : {WIDE} -> {TALL}")
for i in range(LINKS):
    print(f"  %same{i} = gk.reshape %v{i} : {TALL} -> {TALL}")
    print(f"  %dead{i} = gk.exp %same{i} : {TALL}")
    print(f"  %square{i} = gk.mul %same{i}, %v{i} : {TALL}")
    print(f"  %v{i + 1} = gk.add %square{i}, %v0 : {TALL}")
print(f"  %y = gk.transpose %v{LINKS} [1, 0] : {TALL} -> {WIDE}")
print(f"  return %y : {WIDE}")
print("}")
