// RUN: ingot-opt %s --gk-order-updates | FileCheck %s --implicit-check-not=gk.copy

!t = tensor<64xf32>

// CHECK-LABEL: @reader_moves_ahead
// CHECK: gk.exp
// CHECK: gk.neg
func.func @reader_moves_ahead(%x: !t) -> (!t {gk.updates = 0}, !t) {
  %new = gk.kernel(%x) : (!t) -> !t {
  ^bb0(%a: !t):
    %0 = gk.neg %a : !t
    gk.yield %0 : !t
  }
  %other = gk.kernel(%x) : (!t) -> !t {
  ^bb0(%a: !t):
    %0 = gk.exp %a : !t
    gk.yield %0 : !t
  }
  return %new, %other : !t, !t
}

// CHECK-LABEL: @reader_needs_old_and_new
// CHECK: %[[NEW:.*]] = gk.kernel(%arg0)
// CHECK: %[[CHANGE:.*]] = gk.kernel(%arg0, %[[NEW]])
// CHECK: %[[COPY:.*]] = gk.kernel(%[[NEW]])
// CHECK: gk.copy
// CHECK: return %[[COPY]], %[[CHANGE]]
func.func @reader_needs_old_and_new(%x: !t) -> (!t {gk.updates = 0}, !t) {
  %new = gk.kernel(%x) : (!t) -> !t {
  ^bb0(%a: !t):
    %0 = gk.neg %a : !t
    gk.yield %0 : !t
  }
  %change = gk.kernel(%x, %new) : (!t, !t) -> !t {
  ^bb0(%a: !t, %b: !t):
    %0 = gk.sub %b, %a : !t
    gk.yield %0 : !t
  }
  return %new, %change : !t, !t
}

// CHECK-LABEL: @read_out_of_step
// CHECK: %[[NEW:.*]] = gk.kernel(%arg0)
// CHECK: %[[COPY:.*]] = gk.kernel(%[[NEW]])
// CHECK: gk.copy
// CHECK: return %[[COPY]]
func.func @read_out_of_step(%x: !t) -> (!t {gk.updates = 0}) {
  %new = gk.kernel(%x) : (!t) -> !t {
  ^bb0(%a: !t):
    %0 = gk.slice %a from [63] by [-1] : !t -> !t
    %1 = gk.add %a, %0 : !t
    gk.yield %1 : !t
  }
  return %new : !t
}

// Each kernel overwrites what the other reads, so one of them has to wait in a temporary.
// CHECK-LABEL: @crossed
// CHECK: gk.copy
func.func @crossed(%x: !t, %y: !t) -> (!t {gk.updates = 0}, !t {gk.updates = 1}) {
  %first = gk.kernel(%y) : (!t) -> !t {
  ^bb0(%a: !t):
    %0 = gk.neg %a : !t
    gk.yield %0 : !t
  }
  %second = gk.kernel(%x) : (!t) -> !t {
  ^bb0(%a: !t):
    %0 = gk.exp %a : !t
    gk.yield %0 : !t
  }
  return %first, %second : !t, !t
}
