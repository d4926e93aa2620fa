// Parameters that do not fill whole bytes, and those called `grid` or `block`.

!pair = !llvm.struct<(i24, vector<2xi1>)>

module attributes {gpu.container_module} {
  gpu.module @m {
    // RUN: %show-ptx %s --line %(line+7) | FileCheck %s --check-prefix=PTX --implicit-check-not=odd_param_0+
    // PTX: .entry odd(
    // PTX-NEXT: .param .u8 odd_param_0,
    // PTX-NEXT: .param .u32 odd_param_1,
    // PTX-NEXT: .param .u64 odd_param_2,
    // PTX-NEXT: .param .u16 odd_param_3,
    // PTX-NEXT: .param .align 4 .b8 odd_param_4[8]
    gpu.func @odd(%mask: vector<4xi1>, %short: i24, %long: i48, %nibbles: vector<3xi4>, %pair: !pair) kernel {
      %m:4 = vector.to_elements %mask : vector<4xi1>
      %n = vector.extract %nibbles[2] : i4 from vector<3xi4>
      %l = arith.extsi %long : i48 to i64
      %first = llvm.extractvalue %pair[0] : !pair
      %second = llvm.extractvalue %pair[1] : !pair
      %bit = vector.extract %second[1] : i1 from vector<2xi1>
      gpu.printf "%d%d%d%d %d %lld %d %d %d\n", %m#0, %m#1, %m#2, %m#3, %short, %l, %n, %first, %bit : i1, i1, i1, i1, i24, i64, i4, i24, i1
      gpu.return
    }

    // RUN: %sim %s --entry named --arg %%grid=2x3 --arg grid=2 --arg %%block=0,1 --arg block=3 2>&1 | FileCheck %s --check-prefix=NAMED
    // RUN: %sim %s --entry named 2>&1 | FileCheck %s --check-prefix=DEFAULT
    // NAMED: Calling @named %grid=2x3 %block=0,1 grid=2 block=3
    // NAMED: %grid: 2x3xi32 = [1, 1, 1, 1, 1, 1]
    // DEFAULT: Calling @named %grid=64x64 %block=1 grid=1 block=32
    gpu.func @named(%grid: memref<?x?xi32>, %block: vector<2xi1>) kernel {
      %b = gpu.block_id x
      %t = gpu.thread_id x
      %bit = vector.extract %block[1] : i1 from vector<2xi1>
      %v = arith.extui %bit : i1 to i32
      memref.store %v, %grid[%b, %t] : memref<?x?xi32>
      gpu.return
    }
  }

  // RUN: %sim %s 2>&1 | FileCheck %s
  // CHECK: 0110 -70000 -5000000000 5 -70000 1
  func.func @main() {
    %c1 = arith.constant 1 : index
    %mask = arith.constant dense<[false, true, true, false]> : vector<4xi1>
    %short = arith.constant -70000 : i24
    %long = arith.constant -5000000000 : i48
    %nibbles = arith.constant dense<[1, 2, 5]> : vector<3xi4>
    %bits = arith.constant dense<[false, true]> : vector<2xi1>
    %empty = llvm.mlir.poison : !pair
    %half = llvm.insertvalue %short, %empty[0] : !pair
    %pair = llvm.insertvalue %bits, %half[1] : !pair
    gpu.launch_func @m::@odd blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%mask : vector<4xi1>, %short : i24, %long : i48, %nibbles : vector<3xi4>, %pair : !pair)
    return
  }
}

// -----

// A kernel that is lowered already needs only `gpu.kernel` to be one.
// RUN: %sim %s --entry lowered 2>&1 | FileCheck %s --check-prefix=LOWERED
// LOWERED: -9
module attributes {gpu.container_module} {
  gpu.module @m {
    llvm.func @k(%x: i24) attributes {gpu.kernel} {
      gpu.printf "%d\n", %x : i24
      llvm.return
    }
  }
  func.func @lowered() {
    %c1 = arith.constant 1 : index
    %x = arith.constant -9 : i24
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%x : i24)
    return
  }
}
