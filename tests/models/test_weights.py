import json

import numpy as np
import pytest

from webapp.errors import ModelError
from webapp.models.weights import Weights

TABLE = np.arange(12, dtype="<f2").reshape(4, 3)
BIAS = np.array([0.5, -2], "<f4")


@pytest.fixture
def path(tmp_path):
    header = json.dumps(
        {
            "__metadata__": {"format": "pt"},
            "bias": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]},
            "deberta.table": {"dtype": "F16", "shape": [4, 3], "data_offsets": [8, 32]},
        }
    ).encode()
    file = tmp_path / "model.safetensors"
    file.write_bytes(len(header).to_bytes(8, "little") + header + BIAS.tobytes() + TABLE.tobytes())
    return file


def test_weights_are_read_whole_or_by_row(path):
    weights = Weights(path)
    assert weights.whole("bias").tolist() == BIAS.tolist()
    assert weights.whole("table").tolist() == TABLE.tolist()
    assert weights.rows("table", np.array([3, 1])).tolist() == TABLE[[3, 1]].tolist()


def test_a_file_that_shrinks_or_goes_while_in_use_is_named(path):
    weights = Weights(path)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(ModelError, match=r"model\.safetensors is damaged"):
        weights.rows("table", np.array([3]))
    path.unlink()
    with pytest.raises(ModelError, match=r"model\.safetensors cannot be read"):
        weights.whole("bias")
