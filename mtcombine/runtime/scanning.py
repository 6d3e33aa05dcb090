"""Reading fields and numbers from text as bytes, inside kernels.

The text is a block from `line_blocks`: a uint8 array that ends with a line feed, so a scan that stops
at one needs no other bound, and that has spare memory behind it, so eight bytes load at once.
"""

import codecs
from collections.abc import Iterable, Iterator

import numpy as np

from mtcombine.runtime.intrinsics import load_eight, trailing_zeros
from mtcombine.runtime.kernels import leaf

TAB, LINE_FEED, CARRIAGE_RETURN, SPACE = 9, 10, 13, 32
PLUS, MINUS, POINT, ZERO, LOWER_E = b"+-.0e"
SPARE_BYTES = 8

_LOWER_CASE_BIT = 32
_EACH_BYTE = 0x0101010101010101
_HIGH_BITS = 0x8080808080808080 - (1 << 64)
_FULL_MANTISSA = 10**17
_LARGEST_POWER = 308
_POWERS_OF_TEN = np.array([float(10**power) for power in range(_LARGEST_POWER + 1)])


def as_block(*parts: bytes | memoryview) -> np.ndarray:
    """The joined bytes as an array with spare memory behind it."""
    return np.frombuffer(bytearray().join([*parts, bytes(SPARE_BYTES)]), np.uint8)[:-SPARE_BYTES]


def line_blocks(chunks: Iterable[bytes], block_bytes: int = 1 << 19) -> Iterator[np.ndarray]:
    """A file's chunks as blocks of whole lines, less a byte order mark and with a last line feed."""
    waiting: list[bytes] = []
    size = 0
    for number, chunk in enumerate(chunks):
        if number == 0:
            chunk = chunk.removeprefix(codecs.BOM_UTF8)
        size += len(chunk)
        if size >= block_bytes and (end := chunk.rfind(b"\n") + 1):
            yield as_block(*waiting, memoryview(chunk)[:end])
            waiting, size, chunk = [], 0, chunk[end:]
        if chunk:
            waiting.append(chunk)
    if waiting:
        yield as_block(*waiting, b"" if waiting[-1].endswith(b"\n") else b"\n")


@leaf
def byte_at(data: np.ndarray, position: int) -> int:
    """`data[position]` without numba's test for a negative index."""
    return np.int64(data[np.uint64(position)])  # type: ignore[return-value]


@leaf
def is_blank(byte: int) -> bool:
    return (byte == SPACE) | (byte == TAB) | (byte == CARRIAGE_RETURN)


@leaf
def skip_blanks(data: np.ndarray, position: int) -> int:
    """The first place from `position` on that holds no space, tab or carriage return."""
    while is_blank(byte_at(data, position)):
        position += 1
    return position


@leaf
def field_end(data: np.ndarray, position: int) -> int:
    """The first place from `position` on that holds a blank or the line feed."""
    while True:
        eight = load_eight(data, position)
        # The lowest flag marks the first byte below 33; flags above it may be wrong.
        flags = (eight - _EACH_BYTE * (SPACE + 1)) & ~eight & _HIGH_BITS
        if flags == 0:
            position += 8
            continue
        position += trailing_zeros(flags) >> 3
        byte = byte_at(data, position)
        if is_blank(byte) | (byte == LINE_FEED):
            return position
        position += 1


@leaf
def parse_float(data: np.ndarray, start: int) -> tuple[float, int]:
    """The decimal number at `start`, to about 15 digits, and its end. The end is `start` if none is there."""
    sign = byte_at(data, start)
    first = start + ((sign == MINUS) | (sign == PLUS))
    mantissa, end, exponent = _append_digits(data, first, 0)
    digits = end - first
    if byte_at(data, end) == POINT:
        first = end + 1
        mantissa, end, dropped = _append_digits(data, first, mantissa)
        exponent -= end - first - dropped
        digits += end - first
    if digits == 0:
        return 0.0, start
    if byte_at(data, end) | _LOWER_CASE_BIT == LOWER_E:
        written, end = _parse_exponent(data, end)
        exponent += written
    value = times_power_of_ten(float(mantissa), exponent)
    return -value if sign == MINUS else value, end


@leaf
def _append_digits(data: np.ndarray, position: int, number: int) -> tuple[int, int, int]:
    """`number` with the digits at `position` behind it, their end, and how many did not fit."""
    dropped = 0
    while True:
        digit = byte_at(data, position) - ZERO
        if (digit < 0) | (digit > 9):
            return number, position, dropped
        if number < _FULL_MANTISSA:
            number = number * 10 + digit
        else:
            dropped += 1
        position += 1


@leaf
def _parse_exponent(data: np.ndarray, letter: int) -> tuple[int, int]:
    sign = byte_at(data, letter + 1)
    first = letter + 1 + ((sign == MINUS) | (sign == PLUS))
    exponent, end, _ = _append_digits(data, first, 0)
    return -exponent if sign == MINUS else exponent, end if end > first else letter


@leaf
def times_power_of_ten(value: float, exponent: int) -> float:
    if abs(exponent) > _LARGEST_POWER and value != 0:
        return value * 10.0 ** float(exponent + 20) / 1e20
    power = _POWERS_OF_TEN[min(abs(exponent), _LARGEST_POWER)]
    return value / power if exponent < 0 else value * power
