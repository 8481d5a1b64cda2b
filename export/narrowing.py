"""Storing a `.tflite`'s integer tables in fewer bits, with no change in its results.

The converter quantises only floats, and in a small file the tokenizer's tables are
the larger part.
"""

import copy

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

_TYPES = {
    "int16": schema.TensorType.INT16,
    "int32": schema.TensorType.INT32,
    "int64": schema.TensorType.INT64,
}
_WIDE = {_TYPES[name]: name for name in ("int32", "int64")}
_INT16_LIMIT = 1 << 15
# What the added operators cost.
_LEAST_SAVING = 1024


def _opcode(file: schema.ModelT, builtin: int) -> int:
    """The index of an operator's code, which is added if the file lacks it."""
    codes = [code.builtinCode for code in file.operatorCodes]
    if builtin not in codes:
        code = schema.OperatorCodeT()
        code.builtinCode = code.deprecatedBuiltinCode = builtin
        file.operatorCodes.append(code)
    return [*codes, builtin].index(builtin)


def _add_constant(
    file: schema.ModelT, graph: schema.SubGraphT, values: np.ndarray
) -> int:
    buffer, tensor = schema.BufferT(), schema.TensorT()
    buffer.data = np.frombuffer(values.tobytes(), "uint8")
    tensor.shape, tensor.type = values.shape, _TYPES[values.dtype.name]
    tensor.buffer = len(file.buffers)
    file.buffers.append(buffer)
    graph.tensors.append(tensor)
    return len(graph.tensors) - 1


def _add_result(graph: schema.SubGraphT, like: int, dtype: str) -> int:
    tensor = copy.copy(graph.tensors[like])
    tensor.type, tensor.name = _TYPES[dtype], None
    graph.tensors.append(tensor)
    return len(graph.tensors) - 1


def _operator(opcode: int, inputs: list[int], output: int) -> schema.OperatorT:
    operator = schema.OperatorT()
    operator.opcodeIndex, operator.inputs, operator.outputs = opcode, inputs, [output]
    return operator


def _narrow_gather(
    file: schema.ModelT, graph: schema.SubGraphT, gather: schema.OperatorT
) -> list[schema.OperatorT]:
    """Operators that do what `gather` does, from int16 if that saves space."""
    (source, indices), (result,) = gather.inputs, gather.outputs
    tensor = graph.tensors[source]
    data = file.buffers[tensor.buffer].data
    if data is None or tensor.type not in _WIDE:
        return [gather]
    table = np.frombuffer(data, _WIDE[tensor.type]).reshape(tensor.shape)
    palette, codes = np.unique(table, return_inverse=True)
    fits = np.array_equal(table, table.astype("int16"))
    saving = table.nbytes - 2 * table.size - (0 if fits else palette.nbytes)
    if saving < _LEAST_SAVING or not (fits or len(palette) <= _INT16_LIMIT):
        return [gather]

    narrow = (table if fits else codes.reshape(table.shape)).astype("int16")
    found = _add_result(graph, result, "int16")
    gather.inputs = [_add_constant(file, graph, narrow), indices]
    gather.outputs = [found]
    cast = _opcode(file, schema.BuiltinOperator.CAST)
    if fits:
        return [gather, _operator(cast, [found], result)]
    places = _add_result(graph, result, "int32")
    inputs = [_add_constant(file, graph, palette), places]
    look_up = _operator(gather.opcodeIndex, inputs, result)
    look_up.builtinOptionsType = schema.BuiltinOptions.GatherOptions
    look_up.builtinOptions = schema.GatherOptionsT()
    return [gather, _operator(cast, [found], places), look_up]


def _drop_unread_buffers(file: schema.ModelT) -> None:
    read = {entry.buffer for entry in file.metadata or ()}
    for graph in file.subgraphs:
        inputs = (index for operator in graph.operators for index in operator.inputs)
        used = {*graph.outputs, *inputs}
        for index, tensor in enumerate(graph.tensors):
            if index in used:
                read.add(tensor.buffer)
            elif file.buffers[tensor.buffer].data is not None:
                tensor.buffer, tensor.shape = 0, [0]
    for index, buffer in enumerate(file.buffers):
        if index not in read:
            buffer.data = None


def narrow_tables(data: bytes) -> bytes:
    """The same model, with int16 for tables of small or of few distinct values."""
    file = schema.ModelT.InitFromPackedBuf(data)
    gather = _opcode(file, schema.BuiltinOperator.GATHER)
    for graph in file.subgraphs:
        graph.operators = [
            new
            for old in graph.operators or ()
            for new in (
                _narrow_gather(file, graph, old) if old.opcodeIndex == gather else [old]
            )
        ]
    _drop_unread_buffers(file)
    builder = flatbuffers.Builder(len(data))
    builder.Finish(file.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
