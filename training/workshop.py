"""What every step of the recipe works with."""

from pathlib import Path

import torch
from tokenizers import CompiledTokenizer, Tokenizer, Truncation

from training import corpus
from training.network import Encoder, Judge, Network
from webapp.state import schemas
from webapp.state.cache import StoreCache
from webapp.text.catalog import ENGLISH, MULTILINGUAL, BaseModel, Family
from webapp.text.network import MAX_TOKENS
from webapp.text.shelf import Shelf

SEED = 7
LANGUAGES = {ENGLISH: ("en",), MULTILINGUAL: ("zh", "ru")}
WORK = Path("build/training")
SHELF = Shelf.at("")
CACHE = StoreCache(schemas.cache_file(WORK), "training")
_HAS_BFLOAT16 = any(has for feature, has in torch.cpu.get_capabilities().items() if "bf16" in feature)
_FASTEST = torch.bfloat16 if _HAS_BFLOAT16 else torch.float32


def stores(split: str, family: Family, by_round: int = 3) -> list[corpus.LabelledStore]:
    return [
        store
        for store in corpus.load(split)
        if (store.language == "en") == (family is ENGLISH) and corpus.first_round(store.name) <= by_round
    ]


def untrained(model: BaseModel, kind: torch.dtype = _FASTEST) -> tuple[Network, CompiledTokenizer]:
    torch.manual_seed(SEED)
    tokenizer = Tokenizer.from_file(str(SHELF.verified(model, model.tokenizer)))
    tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
    network = Encoder if model.role.startswith("encoder") else Judge
    return network(SHELF.verified(model, model.weights), kind), tokenizer.compile()
