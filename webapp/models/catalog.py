"""The published base models, pinned by revision and checksum."""

from dataclasses import dataclass
from pathlib import Path

TRAINED = Path(__file__).parent / "trained"


@dataclass(frozen=True)
class File:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class BaseModel:
    role: str
    """Also the name of its adapter file in `TRAINED`."""
    repository: str
    revision: str
    weights: File
    tokenizer: File

    @property
    def files(self) -> tuple[File, File]:
        return self.tokenizer, self.weights


@dataclass(frozen=True)
class Family:
    name: str
    encoder: BaseModel
    judge: BaseModel

    @property
    def models(self) -> tuple[BaseModel, BaseModel]:
        return self.encoder, self.judge

    @property
    def megabytes(self) -> int:
        return round(sum(file.size for model in self.models for file in model.files) / 1e6)


ENGLISH = Family(
    "English",
    BaseModel(
        "encoder-english",
        "sentence-transformers/all-MiniLM-L6-v2",
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        File(
            "model.safetensors",
            90_868_376,
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        ),
        File("tokenizer.json", 466_247, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    ),
    BaseModel(
        "judge-english",
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        File(
            "model.safetensors",
            368_877_646,
            "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
        ),
        File("tokenizer.json", 8_656_646, "05402ffae6dd382a8491b1d29bfc139bec5d332662e86a026f433ce54c25c202"),
    ),
)
MULTILINGUAL = Family(
    "multilingual",
    BaseModel(
        "encoder-multilingual",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        File(
            "model.safetensors",
            470_641_600,
            "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        ),
        File("tokenizer.json", 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
    ),
    BaseModel(
        "judge-multilingual",
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
        "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
        File(
            "model.safetensors",
            557_652_046,
            "7c8e29f1115986d032e92b0fbaa0bdef1062a46f658b08705f237c05014a8541",
        ),
        File(
            "tokenizer.json", 16_316_151, "e23095eb61ba944c7be3a5d3e8ec19e37ce7ced0daa03550bde03e83c21b3f8a"
        ),
    ),
)
FAMILIES = (ENGLISH, MULTILINGUAL)
