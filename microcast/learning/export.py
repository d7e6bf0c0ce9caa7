"""From a torch network to an ONNX graph, which can be run without torch."""

import warnings
from collections.abc import Sequence
from io import BytesIO
from threading import Lock

import torch
from torch import nn

_EXPORTING = Lock()
"""The exporter keeps global state."""


def export_graph(network: nn.Module, shapes: Sequence[tuple[int, ...]]) -> bytes:
    """`shapes` gives each input's shape after its first axis, which may have any length."""
    names = [f"input_{number}" for number in range(len(shapes))]
    graph = BytesIO()
    # The tracing exporter takes a fraction of the newer one's time. It warns of its age and of every LSTM.
    with _EXPORTING, warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            tuple(torch.zeros(1, *shape) for shape in shapes),
            graph,  # type: ignore[arg-type]
            input_names=names,
            dynamic_axes={name: {0: "issues"} for name in names},
            dynamo=False,
        )
    return graph.getvalue()
