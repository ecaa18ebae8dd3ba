"""llama.cpp's grammar sampler as a judge of texts, on a vocabulary of bytes. LLAMA_LIBRARY names libllama."""

import ctypes
import os
import tempfile
from ctypes import POINTER, c_bool, c_char_p, c_float, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path

END, FIRST_BYTE = 2, 3


class Settings(ctypes.Structure):
    """As in build 9222."""

    _fields_ = (("opaque", ctypes.c_byte * 64), ("vocabulary_only", c_bool), ("others", ctypes.c_byte * 7))


class Candidate(ctypes.Structure):
    _fields_ = (("token", c_int32), ("logit", c_float), ("probability", c_float))


class Candidates(ctypes.Structure):
    _fields_ = (("data", POINTER(Candidate)), ("size", c_size_t), ("selected", c_int64), ("sorted", c_bool))


def write_vocabulary(path):
    import gguf

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model("llama")
    writer.add_token_list(["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))])
    writer.add_token_scores([0.0] * 259)
    writer.add_token_types([gguf.TokenType.UNKNOWN, *[gguf.TokenType.CONTROL] * 2, *[gguf.TokenType.BYTE] * 256])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


class Llama:
    def __init__(self):
        self.library = ctypes.CDLL(os.environ.get("LLAMA_LIBRARY", "libllama.so"))
        settings = self.function("model_default_params", Settings)()
        settings.vocabulary_only = True
        with tempfile.TemporaryDirectory() as folder:
            write_vocabulary(path := Path(folder, "bytes.gguf"))
            model = self.function("model_load_from_file", c_void_p, c_char_p, Settings)(bytes(path), settings)
        self.vocabulary = self.function("model_get_vocab", c_void_p, c_void_p)(model)

    def function(self, name, result, *arguments):
        return ctypes.CFUNCTYPE(result, *arguments)((f"llama_{name}", self.library))

    def verdicts(self, grammar, texts):
        start = self.function("sampler_init_grammar", c_void_p, c_void_p, c_char_p, c_char_p)
        apply = self.function("sampler_apply", None, c_void_p, POINTER(Candidates))
        accept = self.function("sampler_accept", None, c_void_p, c_int32)

        def allows(text):
            if not (sampler := start(self.vocabulary, grammar.encode(), b"root")):
                raise RuntimeError("llama.cpp refuses the grammar")
            for token in [*(FIRST_BYTE + byte for byte in text.encode()), END]:
                candidate = Candidate(token, 0, 0)
                apply(sampler, Candidates(ctypes.pointer(candidate), 1, -1, False))
                if candidate.logit:
                    break
                accept(sampler, token)
            self.function("sampler_free", None, c_void_p)(sampler)
            return not candidate.logit

        return list(map(allows, texts))
