"""A model that runs in this process, through transformers."""

import time
from typing import Any

from support_kit.base import BadInput
from support_kit.llm.base import Completion, CutOff, LLMError, Request, Token

STRUCTURED_FROM = 1e9  # parameters; smaller models cannot keep to a JSON form and get one question at a time


class LocalLLM:
    def __init__(self, model: str) -> None:
        try:
            import torch
            import transformers
        except ImportError:
            raise BadInput('A local LLM needs an extra. In the kit\'s folder, run: pip install ".[local]"') from None
        self.name = self.identity = f"local:{model}"
        self._torch = torch
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        for cached_only in (True, False):  # the network is tried only if the model is not here yet
            try:
                self._load(transformers, model, local_files_only=cached_only)
                break
            except Exception as error:
                if not cached_only:
                    raise BadInput(
                        f"Cannot load the model {model} ({type(error).__name__}). Check its name and your "
                        "connection, or name a folder that holds it: local:FOLDER."
                    ) from error
        self.chat = bool(self._tokenizer.chat_template)
        self.structured: bool = self.chat and self._model.num_parameters() >= STRUCTURED_FROM

    def _load(self, transformers: Any, model: str, **where: bool) -> None:
        config = transformers.AutoConfig.from_pretrained(model, **where)
        self._seq2seq = config.is_encoder_decoder
        self._window = getattr(config.get_text_config(), "max_position_embeddings", None) or 1024
        loader = transformers.AutoModelForSeq2SeqLM if self._seq2seq else transformers.AutoModelForCausalLM
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(model, **where)
        self._model = loader.from_pretrained(model, dtype=self._torch.float32, **where).eval()

    def complete(self, request: Request) -> Completion:
        if request.messages:
            raise LLMError("a model in this process calls no tools; serve it, and name it as openai:MODEL")
        began = time.perf_counter()
        inputs = self._encode(request.prompt)
        length = inputs["input_ids"].shape[1]
        if length + (0 if self._seq2seq else request.max_tokens) > self._window:
            raise LLMError(f"the prompt has {length} tokens and the model reads {self._window}; it was not cut")
        with self._torch.inference_mode():
            output = self._model.generate(
                **inputs,
                max_new_tokens=1 if request.choices else request.max_tokens,
                do_sample=False,
                output_logits=bool(request.choices) or request.probabilities,
                return_dict_in_generate=True,
            )
        written = output.sequences[0, 1 if self._seq2seq else length :].tolist()
        if request.choices:
            tokens = [self._choose(output.logits[0][0], request.choices)]
            text = tokens[0].text
        elif len(written) >= request.max_tokens:
            raise CutOff(f"cut off after {request.max_tokens} tokens")
        else:
            tokens = [self._token(id_, logits[0]) for id_, logits in zip(written, output.logits or (), strict=False)]
            text = self._tokenizer.decode(written, skip_special_tokens=True)
        seconds = time.perf_counter() - began
        return Completion(text=text, tokens=tuple(tokens), used_tokens=length + len(written), seconds=seconds)

    def _encode(self, prompt: str) -> Any:
        if self._tokenizer.chat_template:
            chat = [{"role": "user", "content": prompt}]
            return self._tokenizer.apply_chat_template(
                chat, add_generation_prompt=True, enable_thinking=False, return_dict=True, return_tensors="pt"
            )
        return self._tokenizer(prompt, return_tensors="pt")

    def _choose(self, logits: Any, letters: tuple[str, ...]) -> Token:
        """Read the letters' probabilities off the model's first step, whatever else it would rather have said."""
        ids = [self._tokenizer.encode(letter, add_special_tokens=False)[-1] for letter in letters]
        shares = dict(zip(letters, logits[ids].softmax(-1).tolist(), strict=True))
        return Token(text=max(shares, key=shares.__getitem__), alternatives=shares)

    def _token(self, id_: int, logits: Any) -> Token:
        shares, ids = logits.softmax(-1).topk(10)
        alternatives = {self._tokenizer.decode([i]): p for i, p in zip(ids.tolist(), shares.tolist(), strict=True)}
        return Token(text=self._tokenizer.decode([id_]), alternatives=alternatives)
