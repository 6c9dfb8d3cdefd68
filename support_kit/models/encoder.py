"""The encoder: MiniLM turns a text into 384 numbers, so that texts of like meaning get like numbers."""

import hashlib
import os
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from support_kit.base import BadInput, describe
from support_kit.files.cache import Arrays, cached, digest
from support_kit.files.storage import PathLike
from support_kit.progress import progress

HUB_NAME = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # other weights would give other thresholds and figures
FILES = {"onnx/model.onnx": "759c3cd2b7fe7e93", "tokenizer.json": "da0e79933b9ed517"}  # how each SHA-256 begins
WINDOW = 256  # tokens in one pass; a longer text takes several passes, and nothing is cut off
BLOCK = 500  # texts whose embeddings are cached together: adding rows to a set costs only its last block
WITHOUT = "To run on n-grams alone, which is less accurate, use --encoder none or set SUPPORT_KIT_ENCODER=none."
HOW_TO_GET = (
    f"Connect to huggingface.co once to download {HUB_NAME} (90 MB), or set SUPPORT_KIT_ENCODER to a folder that "
    f"holds its model.onnx and tokenizer.json. {WITHOUT}"
)

Floats = NDArray[np.float32]
EncoderChoice = PathLike | Literal[False] | None


class Encoded(NamedTuple):
    vector: Floats  # the meaning of the whole text
    words: Floats  # the meaning of each word or piece of one, in its context: the longer, the more the word matters


def unit(vectors: Floats) -> Floats:
    """Scale to length 1, so that a dot product measures likeness."""
    scaled: Floats = vectors / np.maximum(np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)), 1e-9)
    return scaled


class Encoder:
    def __init__(self, folder: PathLike | None = None) -> None:
        try:
            import onnxruntime
        except (ImportError, OSError) as error:
            raise BadInput(
                f"The encoder needs onnxruntime, which does not load ({error}). Try `pip install onnxruntime`, with "
                f"Python 3.13 if it has no build for yours. Windows needs the Visual C++ Redistributable. {WITHOUT}"
            ) from error
        from tokenizers import Tokenizer

        self.folder = folder
        self.files = model, tokenizer = [_in_folder(folder, name) if folder else _from_hub(name) for name in FILES]
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # spinning crawls on a busy laptop
        try:
            self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except Exception as error:
            raise BadInput(f"The encoder in {tokenizer.parent} is damaged. {HOW_TO_GET}") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(WINDOW)
        with model.open("rb") as file:
            self.fingerprint = digest(str(model.stat().st_size), file.read(2**20), tokenizer.read_bytes())
        self.width = len(self._encode("").vector)
        self.encode = lru_cache(maxsize=512)(self._encode)  # so every question about a ticket shares one pass

    def embed(self, texts: Sequence[str], label: str | None = None) -> Floats:
        """One vector for each text. Those of many texts are kept in the cache."""
        vectors: list[Floats] = []
        for at in progress(range(0, len(texts), BLOCK), label):
            block = texts[at : at + BLOCK]
            name, build = f"embeddings-{digest(self.fingerprint, *block)}", partial(self._vectors, block)
            arrays = cached(name, build) if len(block) > 100 else build()
            vectors.extend(arrays["vectors"])
        return np.array(vectors)

    def _vectors(self, texts: Sequence[str]) -> Arrays:
        return {"vectors": np.array([self._encode(text).vector for text in texts])}

    def _encode(self, text: str) -> Encoded:
        first = self._tokenizer.encode(text)
        tokens = np.concatenate([self._run(window.ids) for window in (first, *first.overflowing)])
        return Encoded(unit(tokens.mean(axis=0)), tokens[1:-1] if len(tokens) > 2 else tokens)  # less start and end

    def _run(self, ids: list[int]) -> Floats:
        row = np.array([ids], dtype=np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        tokens: Floats = self._session.run(None, feed)[0][0]
        return tokens

    def __reduce__(self) -> tuple[object, ...]:
        return load_encoder, (self.folder,)  # another process opens the encoder itself


def load_encoder(folder: EncoderChoice = None) -> Encoder | None:
    """The one in `folder` or SUPPORT_KIT_ENCODER, or else the hub's. There is none only for False or "none"."""
    folder = os.environ.get("SUPPORT_KIT_ENCODER") if folder is None else folder
    if folder is False or (folder and str(folder).lower() == "none"):
        return None
    return _open(str(folder) if folder else None)


_open = cache(Encoder)


def _in_folder(folder: PathLike, name: str) -> Path:
    for path in (Path(folder, name), Path(folder, Path(name).name)):
        if path.is_file():
            return path
    raise BadInput(f"The encoder folder {folder} has no {Path(name).name}. {HOW_TO_GET}")


def _from_hub(name: str) -> Path:
    """The file that was downloaded before, unless it is missing or damaged."""
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")  # plain HTTPS, which times out where a host is blocked
    import huggingface_hub as hub

    found = hub.try_to_load_from_cache(HUB_NAME, name, revision=REVISION)
    if isinstance(found, str) and _is_whole(found, name):
        return Path(found)
    try:
        # One quick try comes first: the download would retry for minutes, and then hide the cause.
        hub.get_hf_file_metadata(hub.hf_hub_url(HUB_NAME, name, revision=REVISION))
        found = hub.hf_hub_download(HUB_NAME, name, revision=REVISION, force_download=isinstance(found, str))
    except Exception as error:
        cause = " ".join(describe(error).split())
        if "CERTIFICATE" in cause.upper():
            cause += ". If a proxy signs your traffic, set SSL_CERT_FILE to its certificate"
        raise BadInput(f"The encoder could not be downloaded ({cause}). {HOW_TO_GET}") from error
    if not _is_whole(found, name):
        raise BadInput(f"The encoder's {name} arrived damaged. Try again, or another network. {HOW_TO_GET}")
    return Path(found)


def _is_whole(path: str, name: str) -> bool:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest().startswith(FILES[name])
