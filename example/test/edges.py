"""edges.py <program> <libstb>: runs the image example on files of every kind, which this makes itself."""
import ctypes
import os
import pathlib
import random
import struct
import subprocess
import sys
import tempfile
import unittest
import zlib

PROGRAM = os.path.abspath(sys.argv[1])
STB = ctypes.CDLL(sys.argv[2])
STB.stbi_load.restype = ctypes.POINTER(ctypes.c_ubyte)
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6

# Across a step of height h the blur gives h (0, 1, 5, 11, 15, 16) / 16, and Sobel 4 times the central difference.
PROFILE = [0, 0, 1 / 4, 5 / 4, 10 / 4, 10 / 4, 5 / 4, 1 / 4, 0, 0, 0]


def png(rows, kind=GREY, depth=8, chunks=()):
    """Each row is a list of pixels, and each pixel a tuple of samples."""
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    def line(row):
        bits = "".join(f"{sample:0{depth}b}" for pixel in row for sample in pixel)
        bits += "0" * (-len(bits) % 8)
        return b"\0" + int(bits, 2).to_bytes(len(bits) // 8, "big")

    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), depth, kind, 0, 0, 0)
    parts = [(b"IHDR", header), *chunks, (b"IDAT", zlib.compress(b"".join(map(line, rows)))), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts)


def jpeg(rows):
    samples = bytes(sample for row in rows for pixel in row for sample in pixel)
    assert STB.stbi_write_jpg(b"made.jpg", len(rows[0]), len(rows), len(rows[0][0]), samples, 100)
    return pathlib.Path("made.jpg").read_bytes()


def exif(orientation: int, order: str = "<", directory: int = 8, entries: int = 2, kind: int = 3) -> bytes:
    """A directory in which the image's width comes before its orientation."""
    header = struct.pack(order + "2sHIH", b"II" if order == "<" else b"MM", 42, directory, entries)
    fields = struct.pack(order + "HHIHH" * 2, 0x0100, 3, 1, 6, 0, 0x0112, kind, 1, orientation, 0)
    return b"Exif\0\0" + header + fields + bytes(4)


def with_segments(content: bytes, *payloads: bytes) -> bytes:
    """Puts APP1 segments after a JPEG's first segment."""
    place = 4 + int.from_bytes(content[4:6], "big")
    segments = b"".join(b"\xff\xe1" + struct.pack(">H", len(payload) + 2) + payload for payload in payloads)
    return content[:place] + segments + content[place:]


def step(left, right):
    return [[left] * 5 + [right] * 6] * 3


def noise(height, width):
    draw = random.Random(1).randrange
    return [[tuple(draw(100, 160) for _ in range(3)) for _ in range(width)] for _ in range(height)]


class Edges(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        os.chdir(folder.name)

    def edges(self, content, *arguments):
        pathlib.Path("in put").write_bytes(content)
        pathlib.Path("out.png").unlink(missing_ok=True)
        run = subprocess.run([PROGRAM, "in put", "out.png", *arguments], capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 0, run.stderr)
        width, height = ctypes.c_int(), ctypes.c_int()
        pixels = STB.stbi_load(b"out.png", ctypes.byref(width), ctypes.byref(height), None, 1)
        return [pixels[y * width.value:(y + 1) * width.value] for y in range(height.value)]

    def assert_step(self, rows, height, slack=0.51):
        self.assertEqual([len(row) for row in rows], [len(PROFILE)] * 3)
        for row in rows:
            for got, share in zip(row, PROFILE):
                self.assertAlmostEqual(got, min(255, height * share), delta=slack, msg=row)

    def assert_refused(self, arguments, *words):
        before = {path: path.read_bytes() for path in pathlib.Path().iterdir() if path.is_file()}
        run = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
        self.assertEqual(run.returncode, 1, run.stdout + run.stderr)
        for word in words:
            self.assertIn(word, run.stderr)
        self.assertEqual({path: path.read_bytes() for path in pathlib.Path().iterdir() if path.is_file()}, before)

    def test_a_step_in_every_format(self):
        palette = (b"PLTE", bytes([40] * 3 + [104] * 3))
        cases = {
            "grey": (png(step((40,), (104,))), 64),
            "1 bit": (png(step((0,), (1,)), depth=1), 255),
            "red": (png(step((0, 9, 9), (200, 9, 9)), RGB), 200 * 0.2126),
            "palette": (png(step((0,), (1,)), PALETTE, 4, [palette]), 64),
            "transparent palette": (png(step((0,), (1,)), PALETTE, 8, [palette, (b"tRNS", b"\0")]), 23.5),
            "grey with alpha": (png(step((255, 0), (255, 102)), GREY_ALPHA), 51),
            "blue with alpha": (png(step((9, 9, 0, 255), (9, 9, 200, 255)), RGBA), 200 * 0.0722),
            "hidden colours": (png(step((0, 0, 0, 0), (255, 255, 255, 0)), RGBA), 0),
            "low byte of 16 bits": (png(step((0x4000,), (0x40FF,)), depth=16), 255 / 257),
            "16-bit green": (png(step((0, 0, 0, 65535), (0, 257 * 90, 0, 65535)), RGBA, 16), 90 * 0.7152),
        }
        for name, (content, height) in cases.items():
            with self.subTest(name):
                self.assert_step(self.edges(content), height)

    def test_a_step_from_top_to_bottom(self):
        self.assert_step(list(zip(*self.edges(png(list(zip(*step((40,), (104,)))))))), 64)

    def test_a_jpeg_with_data_after_its_end(self):
        # Its samples may be off by 1, which Sobel makes at most 5.
        self.assert_step(self.edges(jpeg(step((40,) * 3, (104,) * 3)) + b"trailer"), 64, slack=5.5)

    def test_every_orientation_in_both_byte_orders(self) -> None:
        content = jpeg(noise(5, 8))
        stored = self.edges(content)
        # Where the EXIF standard puts the first stored row, and the first stored column.
        sides = ["top left", "top right", "bottom right", "bottom left", "left top", "right top", "right bottom",
                 "left bottom"]
        for orientation, (row_side, column_side) in enumerate(map(str.split, sides), 1):
            rows = stored[::-1] if row_side in ("bottom", "right") else stored
            rows = [row[::-1] if column_side in ("bottom", "right") else row for row in rows]
            expected = list(zip(*rows)) if row_side in ("left", "right") else rows
            for order in "<>":
                with self.subTest(orientation=orientation, order=order):
                    got = self.edges(with_segments(content, b"other data", exif(orientation, order)))
                    self.assertEqual(list(map(len, got)), list(map(len, expected)))
                    # The sums come in another order, so they may round the other way.
                    self.assertLessEqual(max(abs(a - b) for pair in zip(got, expected) for a, b in zip(*pair)), 1)

    def test_malformed_exif_data_is_ignored(self) -> None:
        content = jpeg(noise(2, 3))
        stored = self.edges(content)
        cases = [exif(0), exif(9), exif(0x0600), exif(6, kind=2), exif(6, entries=1), exif(6, directory=2**32 - 1),
                 exif(6, directory=37), exif(6, entries=65535)[:28], exif(6).replace(b"II", b"XX"),
                 *(exif(6)[:length] for length in (0, 6, 12, 15, 37))]
        for payload in cases:
            with self.subTest(payload=payload):
                self.assertEqual(self.edges(with_segments(content, payload)), stored)

    def test_a_median_removes_specks_and_keeps_a_step(self) -> None:
        rows = [list(row) for row in step((40,), (104,))]
        rows[1][1], rows[1][8] = (255,), (0,)
        self.assert_step(self.edges(png(rows), "11", "median"), 64)
        self.edges(png(noise(9, 21), RGB), "21", "median")

    def test_an_erosion_removes_light_specks_and_moves_a_step(self) -> None:
        rows = [[(40,)] * 4 + [(104,)] * 7 for _ in range(3)]
        rows[1][1] = (255,)
        self.assert_step(self.edges(png(rows), "11", "erosion"), 64)
        self.edges(png(noise(9, 21), RGB), "21", "erosion")

    def test_sizes(self):
        # The program itself compares each pixel with its plain loops.
        for shape, arguments, size in [((1, 1), [], (1, 1)), ((1, 1), ["5"], (5, 5)), ((37, 1), [], (37, 1)),
                                       ((1, 2051), [], (1, 1024)), ((23, 67), ["10"], (3, 10)),
                                       ((7, 5), ["33"], (33, 24)), ((23, 67), ["1"], (1, 1))]:
            with self.subTest(shape=shape, arguments=arguments):
                rows = self.edges(png(noise(*shape), RGB), *arguments)
                self.assertEqual((len(rows), len(rows[0])), size)
                self.assertEqual(any(map(any, rows)), shape != (1, 1))

    def test_shrinking_keeps_a_thin_edge(self):
        self.assertEqual(self.edges(png([[(40,)] * 4 + [(104,)] * 60]), "2"), [[64 * sum(PROFILE) / 32, 0]])

    def test_bad_input(self):
        good = png(noise(30, 30), RGB)
        cases = [(b"", "it is empty"), (b"hello", "not a PNG or a JPEG"), (b"\0\0\2" + b"\1" * 99, "not a PNG"),
                 (good.replace(b"IHDR", b"IHDX"), "damaged")]
        for content in good, jpeg(noise(30, 30)):
            cases += [(content[:length], "cut short") for length in (4, 20, len(content) // 2, -13, -1)]
        for content, reason in cases:
            with self.subTest(start=content[:4], length=len(content)):
                pathlib.Path("bad.png").write_bytes(content)
                self.assert_refused(["bad.png"], "cannot read bad.png", reason)
        self.assert_refused(["absent.png"], "cannot read absent.png", "No such file")
        self.assert_refused(["."], "cannot read .", "directory")

    def test_bad_output(self):
        self.edges(png(noise(2, 2), RGB))
        os.symlink("/dev/full", "full.png")
        self.assert_refused(["out.png", "full.png"], "cannot write full.png", "No space")
        self.assert_refused(["out.png", "absent/out.png"], "cannot write absent/out.png", "No such file")
        self.assert_refused(["out.png", "out.jpg"], "must end in .png")

    def test_no_file_is_overwritten(self):
        pathlib.Path("edges.png").write_bytes(png(noise(2, 2), RGB))
        os.symlink("edges.png", "soft.png")
        pathlib.Path("other.png").write_bytes(png(noise(3, 3), RGB))
        for output in [], ["./edges.png"], ["soft.png"], ["other.png"]:
            self.assert_refused(["edges.png", *output], "exists already")

    def test_bad_arguments(self):
        pathlib.Path("in.png").write_bytes(png(noise(2, 2), RGB))
        self.assert_refused([], "name a picture", "usage: edges")
        self.assert_refused(["in.png", "--size"], "no option --size")
        self.assert_refused(["in.png", "out.png", "5", "none", "6"], "too many")
        self.assert_refused(["in.png", "out.png", "5", "mean"], "none, median or erosion", '"mean"')
        for side in "0", "-1", "1.5", "5x", "", "16385", "9" * 30:
            self.assert_refused(["in.png", "out.png", side], "from 1 to 16384", f'"{side}"')


unittest.main(argv=sys.argv[:1])
