"""The installed Python module, with NumPy and with whichever of PyTorch, CuPy and JAX are installed."""

import importlib
import importlib.util
import resource
import sys
import threading
import time
import unittest
import weakref

import numpy as np
from gpuvec import evaluate, synchronize
from numpy.testing import assert_array_equal


def needs(package):
    return unittest.skipUnless(importlib.util.find_spec(package), f"there is no {package}")


class WithNumPy(unittest.TestCase):
    def test_new_arrays_are_returned(self):
        x = np.random.default_rng(1).normal(size=(5, 7)).astype(np.float32)
        y = evaluate("y = softmax(x, axis=1)", x=x)
        np.testing.assert_allclose(y, np.exp(x) / np.exp(x).sum(axis=1, keepdims=True), rtol=1e-6, strict=True)
        total, low, high = evaluate(
            "total = sum(x); low = min(x) / total; high = max(x)", x=np.int8([1, 3]), total=None
        )
        self.assertEqual((total.shape, total, low, high), ((), 4, 0.25, 3))
        y[0] = 0
        assert_array_equal(evaluate("arange(n) * 2", n=3), np.int64([0, 2, 4]), strict=True)

    def test_given_arrays_are_written_in_place_with_their_strides(self):
        m = np.arange(24.0).reshape(4, 6)
        wanted = m.copy()
        wanted[::-2, 1::2].T[...] += [10, 20]
        self.assertIsNone(evaluate("v += b", v=m[::-2, 1::2].T, b=np.broadcast_to(np.int8([10, 20]), (3, 2))))
        assert_array_equal(m, wanted)

    def test_each_dtype_and_scalar_keeps_its_value(self):
        for dtype in "?bhiqBHIQefdFD":
            for x in np.ones((), dtype), np.ones((0, 2), dtype), np.arange(3).astype(dtype):
                assert_array_equal(evaluate("x", x=x), x, strict=True)
        for value in True, -(2**63), 2**64 - 1, 0.1, 1 - 2j, np.float32(0.5), np.int8(-3), np.True_:
            self.assertEqual(evaluate("source", source=value).item(), value)

    def test_mistakes_raise_the_usual_exceptions(self):
        x, fixed = np.zeros(3), np.zeros(3)
        fixed.flags.writeable = False
        for kind, phrase, source, values in [
            (ValueError, "    y = (x\n          ^", "y = (x", {"x": x}),
            (TypeError, "    y = x^2\n         ^", "y = x^2", {"x": x}),
            (ValueError, "(3,)", "x + x[1:]", {"x": x}),
            (ValueError, "read-only", "x += 1", {"x": fixed}),
            (ValueError, "never uses", "x", {"x": x, "k": 2}),
            (ValueError, "shares memory", "a = b", {"a": x[1:], "b": x[:-1]}),
            (ValueError, "null character", "x\0 + 1", {"x": x}),
            (ValueError, "more than 64", "x", {f"a{i}": 1 for i in range(65)}),
            (ValueError, "x: the tensor has 9 dimensions", "x", {"x": np.zeros((1,) * 9)}),
            (TypeError, "x is of <class 'list'>", "x", {"x": [1]}),
            (TypeError, "t is of <class 'numpy.datetime64'>", "t", {"t": np.datetime64(5, "ns")}),
            (TypeError, "x is a masked array", "sum(x)", {"x": np.ma.array([1.0, 9.0], mask=[0, 1])}),
            (TypeError, "x: ", "x", {"x": np.zeros(3, ">f4")}),
            (TypeError, "cannot take 'y'", "y = bf16(x)", {"x": x}),
            (ValueError, "rename that input", "sum(result)", {"result": x}),
            (OverflowError, "k does not fit", "k", {"k": -(2**63) - 1}),
            (IndexError, "3 is outside x", "x[k]", {"x": x, "k": np.array([0, 3])}),
            (MemoryError, "bytes", "zeros(2**50)", {}),
        ]:
            with self.subTest(source), self.assertRaises(kind) as raised:
                evaluate(source, **values)
            self.assertIn(phrase, str(raised.exception))
        synchronize()

    def test_any_class_may_offer_dlpack(self):
        class Old:
            def __dlpack_device__(self):
                return (1, 0)

            def __dlpack__(self, stream=None):
                return np.arange(3.0).__dlpack__()

        assert_array_equal(evaluate("x * k", x=Old(), k=np.longdouble(2)), [0.0, 2.0, 4.0], strict=True)

    def test_nothing_is_kept(self):
        x = np.ones(1 << 22)
        alive, before = weakref.ref(x), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        for _ in range(40):
            evaluate("x + 1", x=x)
        self.assertLess(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before, 500 << 10)
        del x
        self.assertIsNone(alive())

    def test_other_threads_run_meanwhile(self):
        x, states = np.zeros(1 << 22), set()
        worker = threading.Thread(target=evaluate, args=["for k in range(2000) { x += 1 }"], kwargs={"x": x})
        worker.start()
        while worker.is_alive():
            states.add(int(x[[0, 1 << 21, -1]].sum()))
            time.sleep(0)
        self.assertTrue(states - {0, 6000})


class WithOthers(unittest.TestCase):
    def check(self, x, to_numpy):
        wanted = evaluate("softmax(x.T, axis=1)", x=to_numpy(x))
        got = evaluate("softmax(x.T, axis=1)", x=x)
        self.assertEqual((type(got), got.__dlpack_device__()), (type(x), x.__dlpack_device__()))
        assert_array_equal(to_numpy(got), wanted, strict=True)

    @needs("torch")
    def test_pytorch(self):
        torch = importlib.import_module("torch")
        for device in ["cpu", "cuda"][: 1 + torch.cuda.is_available()]:
            self.check(torch.randn(30, 50, device=device), lambda tensor: tensor.cpu().numpy())
        if not torch.cuda.is_available():
            return
        for lazy in torch.ones(2, device="cuda", requires_grad=True), torch.tensor([1j], device="cuda").conj():
            with self.assertRaisesRegex(TypeError, "x: "):
                evaluate("x", x=lazy)
        with torch.cuda.stream(torch.cuda.Stream()):
            x = torch.zeros(1 << 26, device="cuda")
            for _ in range(20):
                evaluate("x += one", x=x.add_(1), one=np.float32(1))
            self.assertEqual(evaluate("x + h", x=x, h=np.ones(1, np.float32)).unique().tolist(), [41])

    @needs("cupy")
    def test_cupy(self):
        cupy = importlib.import_module("cupy")
        with cupy.cuda.Stream(non_blocking=True):
            self.check(cupy.asarray(np.float32([[1, 2, 3], [4, 6, 9]])), cupy.asnumpy)
            with self.assertRaises(IndexError):
                evaluate("k[k]", k=cupy.asarray([0, 2]))
                synchronize()

    @needs("jax")
    def test_jax(self):
        x = importlib.import_module("jax.numpy").asarray(np.float32([[1, 2, 3], [4, 6, 9]]))
        self.check(x, np.array)
        with self.assertRaisesRegex(ValueError, "read-only"):
            evaluate("x += 1", x=x)


unittest.main(argv=[sys.argv[0], "-v", *sys.argv[1:]])
