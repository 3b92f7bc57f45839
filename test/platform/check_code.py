"""check_code.py sve|riscv|windows <compiler> [flag]...: reads what a cross compiler makes of the triads at -O2."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMON = ["-std=c++20", "-O2", f"-I{ROOT}/include", "-DANYLANE_COMPILED_RUNTIME"]

# A load, a product and a store of whole vector registers.
VECTOR_CODE = {
    "sve": [r"\bld1[wd]\s+\{?\s*z\d", r"\bf(mla|mad|mul)\s+z\d", r"\bst1[wd]\s+\{?\s*z\d"],
    "riscv": [r"\bvl(\dr)?e(32|64)\.v", r"\bvf(macc|madd|mul)\.v", r"\bvs(\dr|e32|e64)\.v"],
}
UNFUSED = {"sve": r"\bfmul\s+z.*\bfadd\s+z", "riscv": r"\bvfmul\.vv.*\bvfadd\.vv"}

ALIGNED = {
    "vmovups": "vmovaps",
    "vmovupd": "vmovapd",
    "vmovdqu": "vmovdqa",
    "vmovdqu32": "vmovdqa32",
    "vmovdqu64": "vmovdqa64",
}
MACROS = r"\.ifndef \.Lanylane_unaligned_moves.*?\.endif"


def run(*command: str, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def expect(condition: bool, claim: str) -> bool:
    print("ok    " if condition else "FAILED", claim)
    return condition


def check_vectors(target: str, code: str) -> list[bool]:
    kernels = re.findall(r"^_Z\w*run_plain\w*Portable\w+:(.*?)^\s*\.size", code, re.MULTILINE | re.DOTALL)
    [step] = re.findall(r"^add_rounded_product:(.*?)^\s*\.size", code, re.MULTILINE | re.DOTALL)
    return [
        expect(bool(re.search(UNFUSED[target], step, re.DOTALL)), "a dot product's vectors are multiplied, then added"),
        expect(len(kernels) == 2, "there are triads of floats and of doubles on the portable set"),
        *(
            expect(all(re.search(pattern, body) for body in kernels), f"both have {pattern}")
            for pattern in VECTOR_CODE[target]
        ),
    ]


def aligned_moves(compiler: list[str], code: str) -> list[str]:
    """Those in the object that `code` assembles to."""
    with tempfile.TemporaryDirectory() as folder:
        run(*compiler, "-c", "-x", "assembler", "-", "-o", f"{folder}/code.o", text=code)
        listing = run(run(*compiler, "-print-prog-name=objdump").strip(), "-d", f"{folder}/code.o")
    return re.findall(r"\bvmov(?:ap[sd]|dqa\d*) .*", listing)


def check_stack(compiler: list[str], code: str) -> list[bool]:
    """Debian's mingw has a patch that never emits an aligned move. The worst compiler without it emits no other."""
    code = re.sub(r"^\t(vmov\w+)(?=\t)", lambda move: "\t" + ALIGNED.get(move[1], move[1]), code, flags=re.MULTILINE)
    code += "\t.text\n" + "".join(f"\t{move} %ymm0, 32(%rsp)\n" for move in ALIGNED.values())
    unprotected = aligned_moves(compiler, re.sub(MACROS, "", code, flags=re.DOTALL))
    return [
        expect(
            sum("%ymm" in move and "(%rsp)" in move for move in unprotected) > len(ALIGNED),
            "without the library's macros, the triads would have aligned AVX moves on the stack",
        ),
        expect(not aligned_moves(compiler, code), "with them, no aligned AVX move is left"),
        expect(
            not aligned_moves(compiler, re.sub(MACROS, "", code, count=1, flags=re.DOTALL)),
            "nor with only the kernels' own copies of them, as under -flto",
        ),
    ]


def main() -> None:
    target, *compiler = sys.argv[1:]
    headers = [f"{ROOT}/test/codegen/rounded_product.hpp"]
    if target == "windows":  # <windows.h> comes first here, and last in the suite
        headers = ["windows.h", "anylane/anylane.hpp", "anylane/sort.hpp"]
    code = run(
        *compiler,
        *COMMON,
        *(f"-include{header}" for header in headers),
        "-S",
        "-o",
        "-",
        f"{ROOT}/test/codegen/triad.cpp",
    )
    sys.exit(not all(check_stack(compiler, code) if target == "windows" else check_vectors(target, code)))


main()
