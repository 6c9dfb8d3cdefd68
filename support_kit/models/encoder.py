"""The encoder: MiniLM turns a text into 384 numbers, so that texts of like meaning get like numbers."""

import os
import platform
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from support_kit.base import BadInput
from support_kit.files.cache import digest
from support_kit.files.storage import PathLike

HUB_NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # other weights would give other thresholds and figures
FILES = ("onnx/model.onnx", "tokenizer.json")
WINDOW = 256  # tokens in one pass; a longer text takes several passes, and nothing is cut off
HOW_TO_GET = (
    f"Connect to the internet once to download {HUB_NAME} (90 MB), or set SUPPORT_KIT_ENCODER to a folder that "
    "holds its model.onnx and tokenizer.json."
)

Floats = NDArray[np.float32]


class EncoderUnavailable(BadInput):
    pass


class Encoded(NamedTuple):
    vector: Floats  # the meaning of the whole text
    words: Floats  # the meaning of each word or piece of one, in its context: the longer, the more the word matters


def unit(vectors: Floats) -> Floats:
    """Scale to length 1, so that a dot product measures likeness."""
    scaled: Floats = vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)), 1e-9)
    return scaled


def _runtime() -> Any:
    """onnxruntime, which pyproject.toml leaves out where it has no build."""
    try:
        import onnxruntime
    except (ImportError, OSError) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "onnxruntime":
            why = (
                f"is not installed (Python {platform.python_version()}, {platform.platform(terse=True)}). The kit "
                "leaves it out on Python 3.15 and later, on macOS 12 and earlier, and on older Macs with Python 3.14. "
                "Try `pip install onnxruntime`, or Python 3.13."
            )
        elif platform.system() == "Windows":
            why = f"does not load ({error}). Install the latest Microsoft Visual C++ Redistributable."
        else:
            why = f"does not load ({error}). Try `pip install --force-reinstall --no-deps onnxruntime`."
        raise EncoderUnavailable(f"The encoder needs onnxruntime, which {why}") from error
    return onnxruntime


class Encoder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        from tokenizers import Tokenizer

        onnxruntime = _runtime()
        self.files = (model, tokenizer)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # spinning crawls on a busy laptop
        try:
            self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except Exception as error:
            raise EncoderUnavailable(f"The encoder in {tokenizer.parent} is damaged. {HOW_TO_GET}") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW)
        with model.open("rb") as file:
            self.fingerprint = digest(str(model.stat().st_size), file.read(2**20), tokenizer.read_bytes())
        self.width = self._run([self._tokenizer.encode("").ids]).shape[-1]
        # Remembering recent texts lets every question about a ticket share one pass.
        self.encode = lru_cache(maxsize=512)(self.encode_afresh)

    def encode_afresh(self, text: str) -> Encoded:
        first = self._tokenizer.encode(text)
        tokens = np.concatenate([self._run([window.ids])[0] for window in (first, *first.overflowing)])
        return Encoded(unit(tokens.mean(axis=0)), tokens[1:-1] if len(tokens) > 2 else tokens)  # less start and end

    def __reduce__(self) -> tuple[object, ...]:
        """Another process opens the encoder itself, from the same files if it can see them."""
        return _reopen, self.files

    def embed(self, texts: Sequence[str]) -> Floats:
        """One vector for each text. Texts of equal length go through together, so none is padded."""
        vectors: dict[int, Floats] = {}
        by_length = defaultdict(list)
        for row, encoding in enumerate(self._tokenizer.encode(text) for text in texts):
            if encoding.overflowing:
                vectors[row] = self.encode_afresh(texts[row]).vector
            else:
                by_length[len(encoding.ids)].append((row, encoding.ids))
        batches = [rows[start : start + 32] for rows in by_length.values() for start in range(0, len(rows), 32)]
        for batch in batches:
            means = unit(self._run([ids for _, ids in batch]).mean(axis=1))
            vectors.update(zip((row for row, _ in batch), means, strict=True))
        return np.array([vectors[row] for row in range(len(texts))], dtype=np.float32)

    def _run(self, ids: list[list[int]]) -> Floats:
        batch = np.array(ids, dtype=np.int64)
        feed = {"input_ids": batch, "attention_mask": np.ones_like(batch), "token_type_ids": np.zeros_like(batch)}
        tokens: Floats = self._session.run(None, feed)[0]
        return tokens


def load_encoder(folder: PathLike | None = None) -> Encoder:
    """The encoder in `folder` or in SUPPORT_KIT_ENCODER; otherwise the hub's, which is downloaded once."""
    _runtime()  # first, so that nothing is downloaded in vain
    return _open(*encoder_files(folder))


_open = cache(Encoder)


def _reopen(model: Path, tokenizer: Path) -> Encoder:
    return _open(model, tokenizer) if model.exists() else load_encoder()


def encoder_files(folder: PathLike | None = None, download: bool = True) -> list[Path]:
    if folder := folder or os.environ.get("SUPPORT_KIT_ENCODER"):
        return [_in_folder(Path(folder), name) for name in FILES]
    return [_from_hub(name, download) for name in FILES]


def _in_folder(folder: Path, name: str) -> Path:
    for path in (folder / name, folder / Path(name).name):
        if path.is_file():
            return path
    raise EncoderUnavailable(f"The encoder folder {folder} has no {Path(name).name}. {HOW_TO_GET}")


def _from_hub(name: str, download: bool) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(found := try_to_load_from_cache(HUB_NAME, name, revision=REVISION), str):
        return Path(found)
    try:
        return Path(hf_hub_download(HUB_NAME, name, revision=REVISION, local_files_only=not download))
    except Exception as error:
        raise EncoderUnavailable(
            f"The encoder is not on this machine ({type(error).__name__}). {HOW_TO_GET}"
        ) from error
