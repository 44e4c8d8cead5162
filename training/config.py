"""What every stage of the recipe works with."""

from pathlib import Path

import torch
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from training import corpus
from training.network import Encoder, Judge, Network
from webapp.models.catalog import ENGLISH, MULTILINGUAL, BaseModel, Family
from webapp.models.folder import ModelFolder
from webapp.models.network import MAX_TOKENS

SEED = 7
LANGUAGES = {ENGLISH: ("en",), MULTILINGUAL: ("zh", "ru")}
WORK = Path("build/training")
MODEL_FOLDER = ModelFolder.at("")
_HAS_BFLOAT16 = any(has for feature, has in torch.cpu.get_capabilities().items() if "bf16" in feature)
_FASTEST = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32


def stores(family: Family) -> list[corpus.LabelledStore]:
    return [store for store in corpus.load("training") if store.language in LANGUAGES[family]]


def untrained(model: BaseModel, kind: torch.dtype = _FASTEST) -> tuple[Network, CompiledTokenizer]:
    torch.manual_seed(SEED)
    tokenizer = Tokenizer.from_file(str(MODEL_FOLDER.verified(model, model.tokenizer)))
    tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
    network = Encoder if model.role.startswith("encoder") else Judge
    return network(MODEL_FOLDER.verified(model, model.weights), kind), tokenizer.compile()
