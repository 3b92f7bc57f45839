"""Evaluates the requests of numpy.hpp until its input ends.

A request is the line `kind tolerance type text_bytes data_bytes extents...`, then the text and the data.
An answer is the line `ok|raised bytes extents...`, then the bytes.
"""

import sys
import traceback
import warnings
import zlib
from typing import Any

import numpy as np
import scipy

TYPES = {"float": "float32", "double": "float64", "complex<float>": "complex64", "complex<double>": "complex128"}
names: dict[str, Any] = {"np": np, "scipy": scipy}


def differences(got: np.ndarray, expected: np.ndarray, tolerance: float) -> str:
    if (got.dtype, got.shape) != (expected.dtype, expected.shape):
        return f"{got.dtype} {got.shape} in place of {expected.dtype} {expected.shape}"
    try:
        if tolerance:
            scale = float(np.abs(expected[np.isfinite(expected)]).max(initial=0))
            np.testing.assert_allclose(got, expected, rtol=0, atol=tolerance * scale)
        else:
            np.testing.assert_array_equal(got, expected)
    except AssertionError as error:
        return str(error)
    return ""


def answer(kind: str, tolerance: float, dtype: str, text: str, data: bytes, shape: list[int]) -> bytes | np.ndarray:
    names["rng"] = np.random.default_rng(zlib.crc32(text.encode()))
    if kind == "run":
        exec(text, names)
        return b""
    if kind == "make":
        name, expression = text.split(" = ", 1)
        names[name] = made = np.asarray(eval(expression, names)).astype(dtype)
        return made
    got = np.frombuffer(data, dtype).reshape(shape)
    if kind == "let":
        names[text] = got.copy()
        return b""
    return differences(got, np.asarray(eval(text, names)), tolerance).encode()


def main() -> None:
    warnings.simplefilter("ignore")
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    while line := requests.readline():
        kind, tolerance, element, *numbers = line.decode().split()
        text_bytes, data_bytes, *shape = map(int, numbers)
        text, data = requests.read(text_bytes).decode(), requests.read(data_bytes)
        try:
            status, result = "ok", answer(kind, float(tolerance), TYPES.get(element, element), text, data, shape)
        except Exception:
            status, result = "raised", traceback.format_exc().encode()
        payload, extents = (result, ()) if isinstance(result, bytes) else (result.tobytes(), result.shape)
        answers.write(" ".join(map(str, (status, len(payload), *extents))).encode() + b"\n" + payload)
        answers.flush()


main()
