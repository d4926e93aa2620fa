# Fills %x with 0, 1, 2 and so on, before the launch.
/^  gpu.launch/i\
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : !input) {\
  ^bb0(%element: i32):\
    %position = linalg.index 0 : index\
    %number = arith.index_cast %position : index to i32\
    linalg.yield %number : i32\
  }
