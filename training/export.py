"""Writes the networks as ONNX graphs that hold no weights: each is filled by name when it is loaded."""

import io
import json
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from training.network import Network
from webapp.models.network import HADAMARD, is_rotated


class _Traced(nn.Module):
    """Runs a network with its weights as arguments."""

    def __init__(self, network: Network, names: Sequence[str]) -> None:
        super().__init__()
        self.parts = network, names

    def forward(self, x: Tensor, mask: Tensor, *weights: Tensor) -> object:
        network, names = self.parts
        network.weight = dict(zip(names, weights, strict=True)).__getitem__
        return network(x, mask)


def _weights_used(network: Network, x: Tensor, mask: Tensor) -> dict[str, Tensor]:
    used: dict[str, Tensor] = {}

    def weight(name: str) -> Tensor:
        published = {**network.published, **network.own}[name.removesuffix(":T")].detach()
        return used.setdefault(name, published.T.contiguous() if name.endswith(":T") else published)

    network.weight = weight
    network.linear = lambda name, x: x @ network.weight(f"{name}.weight:T") + network.weight(f"{name}.bias")
    network(x, mask)
    return used


def _rotated(x: str, at: str) -> list[onnx.NodeProto]:
    """Spreads each outlier among its neighbours. The weights are rotated to match when they are loaded."""
    return [
        helper.make_node("Shape", [x], [f"{at}/shape"]),
        helper.make_node("Reshape", [x, "blocks"], [f"{at}/blocks"]),
        helper.make_node("MatMul", [f"{at}/blocks", "spreader"], [f"{at}/turned"]),
        helper.make_node("Reshape", [f"{at}/turned", f"{at}/shape"], [f"{at}/spread"]),
    ]


def _quantised(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """Each token gets its own scale, so that a few huge activations do not flatten all the others.

    One scale for a whole batch destroys DeBERTa, and would make a score depend on its batch.
    """
    (x, weight), (y,) = node.input, node.output
    weight, first = weight.removesuffix(":T"), []
    if is_rotated(weight):
        x, first = f"{y}/spread", _rotated(x, y)
    return [
        *first,
        helper.make_node("Abs", [x], [f"{y}/size"]),
        helper.make_node("ReduceMax", [f"{y}/size"], [f"{y}/peak"], axes=[-1]),
        helper.make_node("Div", [x, f"{y}/peak"], [f"{y}/unit"]),
        helper.make_node("QuantizeLinear", [f"{y}/unit", "step", "middle"], [f"{y}/bytes"]),
        helper.make_node(
            "MatMulIntegerToFloat",
            [f"{y}/bytes", f"{weight}:int8", "step", f"{weight}:scale", "middle"],
            [f"{y}/product"],
            domain="com.microsoft",
        ),
        helper.make_node("Mul", [f"{y}/product", f"{y}/peak"], [y]),
    ]


def export(network: Network, path: Path) -> None:
    width = network.published["embeddings.LayerNorm.weight"].shape[0]
    x, mask = torch.randn(2, 7, width), torch.ones(2, 7)
    weights = _weights_used(network.eval(), x, mask)
    buffer = io.BytesIO()
    torch.onnx.export(
        _Traced(network, list(weights)).eval(),
        (x, mask, *weights.values()),
        buffer,
        dynamo=False,
        opset_version=17,
        input_names=["x", "mask", *weights],
        output_names=["y"],
        dynamic_axes={name: {0: "batch", 1: "length"} for name in ("x", "mask")},
    )
    model = onnx.load_from_string(buffer.getvalue())
    graph = model.graph
    shapes = {name: tuple(weight.shape) for name, weight in weights.items()}
    nodes = []
    for node in graph.node:
        node.doc_string = ""
        weight = node.input[1] if node.op_type == "MatMul" else ""
        if weight in weights and weight.startswith("encoder.layer."):
            nodes += _quantised(node)
            name, shape = weight.removesuffix(":T"), tuple(weights[weight].shape)
            shapes |= {f"{name}:int8": shape, f"{name}:scale": shape[1:]}
            shapes.pop(weight, None)
        else:
            nodes.append(node)
    for name, shape in shapes.items():
        kind = TensorProto.INT8 if name.endswith(":int8") else TensorProto.FLOAT
        tensor = graph.initializer.add(
            name=name, dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL
        )
        tensor.external_data.add(key="location", value="supplied-when-loaded")
    graph.initializer.append(helper.make_tensor("step", TensorProto.FLOAT, [], [1 / 127]))
    graph.initializer.append(helper.make_tensor("middle", TensorProto.UINT8, [], [128]))
    graph.initializer.append(helper.make_tensor("blocks", TensorProto.INT64, [2], [-1, len(HADAMARD)]))
    graph.initializer.append(numpy_helper.from_array(HADAMARD, "spreader"))
    del graph.input[2:], graph.node[:]
    graph.node.extend(nodes)
    for output in graph.output:
        output.type.tensor_type.ClearField("shape")
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    path.write_bytes(model.SerializeToString())
    path.with_suffix(".json").write_text(json.dumps(sorted(shapes), indent=0) + "\n")
