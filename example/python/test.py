"""Checks the module against NumPy. Run it with the module's folder in PYTHONPATH."""

import importlib
import sys
import unittest
from collections.abc import Callable
from typing import Any

import numpy as np

running_sum: Any = importlib.import_module("running_sum")
rng = np.random.default_rng(1)


class Unversioned:
    """A producer from before DLPack 1.0."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack__(self, **_: object) -> object:
        return self.array.__dlpack__()


class RunningSum(unittest.TestCase):
    def test_works_in_place_at_any_strides(self) -> None:
        picks: list[Callable[[Any], Any]] = [
            lambda a: a,
            lambda a: a.T,
            lambda a: a[1::2, ::3],
            lambda a: a[::-1, 50:7:-4].T,
            lambda a: a[5, np.newaxis],
            lambda a: a[:0],
        ]
        for number, pick in enumerate(picks):
            with self.subTest(number):
                whole = rng.normal(size=(300, 70)).astype(np.float32)
                expected = whole.copy()
                pick(expected)[...] = np.cumsum(pick(whole), axis=1)
                totals = np.from_dlpack(running_sum.accumulate(pick(whole)))
                np.testing.assert_array_equal(whole, expected, strict=True)
                np.testing.assert_array_equal(totals, pick(expected)[:, -1], strict=True)

    def test_numpy_shares_the_result_and_frees_it(self) -> None:
        before = running_sum.bytes_in_use()
        result = running_sum.accumulate(np.ones((3, 2), np.float32))
        first, second = np.from_dlpack(result), np.from_dlpack(result, device="cpu", copy=False)
        result.__dlpack__(), result.__dlpack__(max_version=(1, 0))  # capsules that nobody takes
        del result
        first[1] = 7
        del first
        self.assertEqual(second.tolist(), [2, 7, 2])
        self.assertGreater(running_sum.bytes_in_use(), before)
        del second
        self.assertEqual(running_sum.bytes_in_use(), before)

    def test_unversioned_tensors(self) -> None:
        array = np.ones((2, 3), np.float32)
        result: Any = Unversioned(running_sum.accumulate(Unversioned(array)))
        self.assertEqual(np.from_dlpack(result).tolist(), [3, 3])
        self.assertEqual(array.tolist(), [[1, 2, 3], [1, 2, 3]])

    def test_refuses_what_does_not_suit_and_keeps_no_reference(self) -> None:
        ones = np.ones((2, 3), np.float32)
        for cause, array in {
            "holds float64, not float32": ones.astype(float),
            "the rank 1, not 2": ones[0],
            "read-only": np.broadcast_to(ones, (2, 3)),
            "may overlap itself": np.lib.stride_tricks.as_strided(ones, (2, 3), (4, 4)),
            "no multiple of 4": np.zeros(25, np.uint8)[1:].view(np.float32).reshape(2, 3),
        }.items():
            references = sys.getrefcount(array)
            self.assertRaisesRegex(RuntimeError, cause, running_sum.accumulate, array)
            self.assertEqual(sys.getrefcount(array), references)
        self.assertRaises(TypeError, running_sum.accumulate, [[1.0]])
        references = sys.getrefcount(ones)
        self.assertRaises(BufferError, np.from_dlpack, running_sum.accumulate(ones), copy=True)
        self.assertEqual(sys.getrefcount(ones), references)


if __name__ == "__main__":
    unittest.main()
