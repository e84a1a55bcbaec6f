"""Cutting the heads that we do not read off a LiteRT model."""

from collections.abc import Sequence


def pruned(model: bytes, outputs: Sequence[str]) -> bytes:
    """The model with these outputs, in this order, and only the operators that they need."""
    import flatbuffers
    from ai_edge_litert.schema_py_generated import ModelT

    tree = ModelT.InitFromPackedBuf(model)
    graph = tree.subgraphs[0]
    index_of = {graph.tensors[index].name.decode(): int(index) for index in graph.outputs}
    graph.outputs = [index_of[name] for name in outputs]
    needed = set(graph.outputs)
    kept = []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs):
            needed.update(operator.inputs)
            kept.append(operator)
    graph.operators = kept[::-1]
    builder = flatbuffers.Builder(len(model))
    builder.Finish(tree.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
