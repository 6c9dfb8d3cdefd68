"""Arrays in a small file, without loss. Floats that have been `rounded` are kept as whole numbers, which pack well."""

import io
import json
import lzma
from typing import Any

import numpy as np
from numpy.typing import NDArray

FORMAT = 1
FINEST = 16  # bits after the point


def rounded(array: NDArray[Any], bits: int = 11) -> NDArray[Any]:
    """To the nearest multiple of 2**-bits. With 11, a head's probabilities move less than they would in float16."""
    return np.asarray(np.rint(array * 2**bits) / 2**bits + 0.0)  # adding zero turns -0.0 into 0.0


def pack(arrays: dict[str, NDArray[Any]]) -> bytes:
    """An .npz file inside an .xz file. Its `header` says how to undo what was done to each array."""
    stored, notes = dict(arrays), dict[str, dict[str, Any]]()
    for name, array in arrays.items():
        if array.dtype == np.uint64 and array.ndim == 1:  # sorted hashes: the gaps between them repeat
            stored[name], notes[name] = np.diff(array, prepend=np.uint64(0)), {"gaps": True}
        elif array.dtype.kind == "f" and array.size and np.array_equal(array, rounded(array, FINEST)):
            bits = next(bits for bits in range(FINEST + 1) if np.array_equal(array, rounded(array, bits)))
            whole = (array * 2**bits).astype(np.int64).reshape(len(array), -1)
            mirrors = np.flatnonzero((whole[:, 1:] == -whole[:, :-1]).all(axis=0)) + 1  # a head's yes, beside its no
            folded = (whole << 1) ^ (whole >> 63)  # 0, -1, 1, -2 become 0, 1, 2, 3
            stored[name] = np.delete(folded, mirrors, axis=1).astype(np.min_scalar_type(folded.max()), order="C")
            notes[name] = {"bits": bits, "mirrors": mirrors.tolist(), "type": array.dtype.name, "shape": array.shape}
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, header=json.dumps({"format": FORMAT, "arrays": notes}), **stored)
    return lzma.compress(file.getvalue(), filters=[{"id": lzma.FILTER_LZMA2, "preset": 6, "lp": 1, "pb": 1}])


def unpack(data: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(lzma.decompress(data)), allow_pickle=False) as stored:
        arrays = dict(stored)
    header = json.loads(str(arrays.pop("header")))
    if header["format"] != FORMAT:
        raise ValueError(f"it has format {header['format']}, and this support-kit reads format {FORMAT}")
    for name, note in header["arrays"].items():
        if "gaps" in note:
            arrays[name] = arrays[name].cumsum(dtype=np.uint64)
            continue
        folded, mirrors = arrays[name], note["mirrors"]
        whole = ((folded >> 1) ^ -(folded & 1)).view(f"i{folded.itemsize}")
        own = np.isin(np.arange(whole.shape[1] + len(mirrors)), mirrors, invert=True)
        whole = whole.take(own.cumsum() - 1, axis=1)
        for column in mirrors:
            whole[:, column] = -whole[:, column - 1]
        arrays[name] = np.multiply(whole, 2.0 ** -note["bits"], dtype=note["type"]).reshape(note["shape"])
    return arrays
