"""The driver refuses what a GPU refuses, and finishes work as late as one may."""

import ctypes

from cuda import *


class Faults(KernelTest):
    def check(self, kernel, right, wrong, error):
        """Runs a kernel on 64 bytes, at an offset that is right and one that is not."""
        child = run_apart(
            f"for offset in {right}, {wrong}:\n"
            f"  launch('faults.{kernel}', output('i', 16), offset, output('i', 1),\n"
            "         block=1, shared=64)\n"
            "  print(attempt('cuCtxSynchronize'))\n"
            "print(attempt('cuMemAlloc_v2', ctypes.byref(Handle()), Size(4)))"
        )
        # After a fault, every call fails.
        self.assertEqual(child.stdout.split(), ["SUCCESS", error, error], child.stderr)

    def test_misaligned(self):
        self.check("loadWord", 4, 2, "MISALIGNED_ADDRESS")
        self.check("storeVector", 16, 8, "MISALIGNED_ADDRESS")
        self.check("addAtomically", 8, 4, "MISALIGNED_ADDRESS")
        self.check("storeShared", 4, 1, "MISALIGNED_ADDRESS")
        self.check("copyAsync", 16, 8, "MISALIGNED_ADDRESS")

    def test_out_of_bounds(self):
        self.check("loadWord", 60, 64, "ILLEGAL_ADDRESS")
        self.check("storeVector", 0, -16, "ILLEGAL_ADDRESS")
        self.check("storeShared", 60, 64, "ILLEGAL_ADDRESS")

    def test_trap(self):
        self.check("traps", 0, 1, "LAUNCH_FAILED")


class Loading(KernelTest):
    def test_after_the_host_program_has_loaded_libstdcxx(self):
        child = run_apart(
            "ctypes.CDLL('libstdc++.so.6').__cxa_get_globals()\nrun('programs.asserts', 32)"
        )
        self.assertEqual(child.returncode, 0, child.stderr)


class Refusals(KernelTest):
    def test_unknown_instruction(self):
        text = ".version 8.0\n.target sm_80\n.address_size 64\n"
        text += ".visible .entry k() {{ .reg .b32 r; mov.b32 r, 1; {} r, r, r; ret; }}"
        load_text(text.format("add.s32"))
        for name in "frobnicate.b32", "add.sideways.s32":
            with self.assertRaisesRegex(CudaError, f"INVALID_PTX.*{name}"):
                load_text(text.format(name))

    def test_unknown_kernel(self):
        self.assertRaisesRegex(CudaError, "NOT_FOUND", find_kernel, "faults.absent")

    def test_launch_limits(self):
        number, kernel = Buffer("i", [0]), find_kernel("faults.append")
        for shape in dict(block=65), dict(grid=0), dict(grid=(1, 65536, 1)), dict(shared=49153):
            with self.subTest(shape), self.assertRaisesRegex(CudaError, "cuLaunchKernel"):
                launch(kernel, number, 1, **shape)
        # CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        call("cuFuncSetAttribute", kernel, 8, 49153)
        run(kernel, number, 2, block=64, shared=49153)
        self.assert_holds(number, [2])


class Streams(KernelTest):
    def setUp(self):
        self.address = create("cuMemAllocManaged", Size(4), 1)
        self.number = ctypes.c_int.from_address(self.address.value)
        self.number.value = 0
        self.first, self.second = [create("cuStreamCreate", 0) for _ in range(2)]

    def append(self, digit, stream):
        launch("faults.append", self.address, digit, stream=stream)

    def test_work_ends_only_when_it_is_waited_for(self):
        self.append(1, self.first)
        self.append(2, self.first)
        call("cuStreamSynchronize", self.second)
        self.assertEqual(self.number.value, 0)
        call("cuStreamSynchronize", self.first)
        self.assertEqual(self.number.value, 12)

    def test_an_event_orders_two_streams(self):
        event = create("cuEventCreate", 0)
        self.append(1, self.first)
        call("cuEventRecord", event, self.first)
        self.assertEqual(attempt("cuEventQuery", event), "NOT_READY")
        call("cuStreamWaitEvent", self.second, event, 0)
        self.append(2, self.second)
        call("cuStreamSynchronize", self.second)
        self.assertEqual(self.number.value, 12)
        self.assertEqual(attempt("cuEventQuery", event), "SUCCESS")

    def test_polling_ends(self):
        self.append(1, self.first)
        self.assertIn("SUCCESS", (attempt("cuStreamQuery", self.first) for _ in range(10000)))
        self.assertEqual(self.number.value, 1)

    def test_the_default_stream_waits_for_the_others(self):
        self.append(1, self.first)
        self.append(2, None)
        self.append(3, self.second)
        call("cuStreamSynchronize", self.second)
        self.assertEqual(self.number.value, 123)
