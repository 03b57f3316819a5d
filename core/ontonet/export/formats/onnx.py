"""An ONNX graph in float64. Like operations of all nodes run as one, on a matrix with a row for each."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from ontonet.export import stand_ins
from ontonet.export.expression import Expression, Term
from ontonet.export.program import NUMERAL, Field, Program
from ontonet.export.tracing import trace
from ontonet.tables.cells import PADDING

if TYPE_CHECKING:
    from ontonet.model import Model

OPSET, IR_VERSION = 20, 9  # the first with regular expressions
OPERATORS = {
    **{name: name.title() for name in ("exp", "log", "sqrt", "sin", "tanh", "less", "equal", "where")},
    "logistic": "Sigmoid",
    "absolute": "Abs",
    "negate": "Neg",
    "divide": "Div",
    "at_least": "Max",
    "at_most": "Min",
    "missing": "IsNaN",
}
REDUCTIONS = {"sum": "ReduceSum", "product": "ReduceProd", "largest": "ReduceMax"}
SPARSEST_MATRIX = 16  # weighted sums become one matrix product unless it has so many cells for each weight


class _Graph:
    def __init__(self, program: Program) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.places: dict[Expression, tuple[str, int]] = {}  # a matrix [expressions, N] and a row of it
        self.heights: dict[str, int] = {}  # of those matrices
        self.prefix = "_"  # of the names that are ours; no column's name starts with it
        while any(field.name.startswith(self.prefix) for field in program.fields):
            self.prefix += "_"
        self.any_column = program.fields[0].name  # its shape gives N

    def add(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """An input is a tensor's name, or an array or list that becomes a constant."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        name = name or f"{self.prefix}{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def constant(self, values: Any) -> str:
        self.constants.append(
            numpy_helper.from_array(np.asarray(values), f"{self.prefix}{len(self.constants)}")
        )
        return f"{self.prefix}{len(self.constants) - 1}"

    def compute(self, batch: list[Expression]) -> None:
        """Expressions of one operation and shape, whose operands are all computed."""
        if batch[0].operation == "sum" and not _is_dense(batch):
            by_length = defaultdict(list)
            for each in batch:
                by_length[len(_weighted(each)[1])].append(each)
            for group in by_length.values():
                self._place(group, self._sparse_sums(group))
        else:
            self._place(batch, self._matrix(batch))

    def rows(self, terms: Sequence[Term], whole: bool = False) -> str:
        """[terms, N], or [terms, 1] for constants unless `whole`."""
        found = [_resolved(term) for term in terms]
        constants = [term for term in found if not isinstance(term, Expression)]
        if len(constants) == len(found) and not whole:
            return self.constant(np.array(constants, float)[:, None])
        matrices = list(dict.fromkeys(self.places[term][0] for term in found if isinstance(term, Expression)))
        starts = np.cumsum([0, *(self.heights[name] for name in matrices)]).tolist()
        start_of, spare = (
            dict(zip(matrices, starts, strict=False)),
            iter(range(starts[-1], starts[-1] + len(found))),
        )
        rows = [
            start_of[self.places[term][0]] + self.places[term][1]
            if isinstance(term, Expression)
            else next(spare)
            for term in found
        ]
        if constants:
            shape = self.add("Shape", self.any_column)
            matrices.append(self.add("Expand", np.array(constants, float)[:, None], shape))
        joined = matrices[0] if len(matrices) == 1 else self.add("Concat", *matrices, axis=0)
        return (
            joined if rows == list(range(starts[-1] + len(constants))) else self.add("Gather", joined, rows)
        )

    def _place(self, batch: list[Expression], matrix: str) -> None:
        self.heights[matrix] = len(batch)
        self.places |= {each: (matrix, row) for row, each in enumerate(batch)}

    def _matrix(self, batch: list[Expression]) -> str:
        operation, length = batch[0].operation, len(batch[0].terms)
        if operation == "read":
            return self.add(
                "Concat", *(self.add("Unsqueeze", self._read(each.data), [0]) for each in batch), axis=0
            )
        if operation == "sum":
            return self._dense_sums(batch)
        if operation in REDUCTIONS and length > 3:
            stacked = self.rows([term for each in batch for term in each.terms], whole=True)
            return self._reduced(REDUCTIONS[operation], stacked, len(batch), length)
        constant = all(isinstance(_resolved(term), float) for each in batch for term in each.terms)
        first, *rest = (self.rows([each.terms[i] for each in batch], whole=constant) for i in range(length))
        match operation:
            case "product" | "largest":
                for operand in rest:
                    first = self.add("Mul" if operation == "product" else "Max", first, operand)
                return first
            case "square":
                return self.add("Mul", first, first)
            case "flag":
                return self.add("Cast", first, to=TensorProto.DOUBLE)
            case "fill":
                return self.add("Where", self.add("IsNaN", first), rest[0], first)
            case "lookup":
                starts = np.cumsum([0, *(len(each.data) for each in batch[:-1])])[:, None]
                positions = self.add("Add", self.add("Cast", first, to=TensorProto.INT64), starts)
                return self.add("Gather", np.concatenate([each.data for each in batch]), positions)
        return self.add(OPERATORS[operation], first, *rest)

    def _dense_sums(self, batch: list[Expression]) -> str:
        sums = [_weighted(each) for each in batch]
        operands = {term: i for i, term in enumerate(dict.fromkeys(t for _, terms, _ in sums for t in terms))}
        matrix = np.zeros((len(batch), len(operands)))
        for row, (_, terms, weights) in zip(matrix, sums, strict=True):
            np.add.at(row, [operands[term] for term in terms], weights)
        product = self.add("MatMul", matrix, self.rows(list(operands), whole=True))
        return self.add("Add", product, self.rows([constant for constant, _, _ in sums]))

    def _sparse_sums(self, batch: list[Expression]) -> str:
        constants, terms, weights = zip(*map(_weighted, batch), strict=True)
        total, factors = self.rows([term for each in terms for term in each], whole=True), np.ravel(weights)
        if (factors != 1).any():
            total = self.add("Mul", total, factors[:, None])
        if len(terms[0]) > 1:
            total = self._reduced("ReduceSum", total, len(batch), len(terms[0]))
        return self.add("Add", total, self.rows(constants)) if any(constants) else total

    def _reduced(self, operator: str, stacked: str, count: int, length: int) -> str:
        shape = self.add("Concat", [count, length], self.add("Shape", stacked, start=1), axis=0)
        return self.add(operator, self.add("Reshape", stacked, shape, allowzero=1), [1], keepdims=0)

    def _read(self, field: Field) -> str:
        """ONNX cannot trim text, but can match it: one pattern finds each binary digit of a level's code."""
        if not field.has_levels:
            return field.name
        digits, padding = [], f"[{_escaped(PADDING)}]*"
        for digit in range(max(field.codes.values()).bit_length()):
            levels = "|".join(
                _pattern(level, field) for level, code in field.codes.items() if code >> digit & 1
            )
            if any(code >> digit & 1 for code in field.codes.values()):
                found = self.add("RegexFullMatch", field.name, pattern=f"{padding}(?:{levels}){padding}")
                digits.append(self.add("Where", found, np.float64(1 << digit), np.float64(0)))
        return self.add("Sum", *digits)


def write(model: "Model") -> bytes:
    program = trace(model, {"erf": stand_ins.erf, "arctan": stand_ins.arctan})
    graph = _Graph(program)
    for batch in _batches(program):
        graph.compute(batch)
    taken = {field.name for field in program.fields}
    prediction, probabilities = (_free(name, taken) for name in ("prediction", "probabilities"))
    results = graph.rows([step.value for step in program.outputs], whole=True)
    if not program.labels:
        graph.add("Gather", results, np.int64(0), name=prediction)
        outputs = [helper.make_tensor_value_info(prediction, TensorProto.DOUBLE, ["N"])]
    else:
        labels = np.array(program.labels, object if isinstance(program.labels[0], str) else None)
        graph.add("Gather", labels, _choice(graph, results, program.threshold), name=prediction)
        graph.add("Transpose", results, name=probabilities)
        outputs = [
            helper.make_tensor_value_info(prediction, helper.np_dtype_to_tensor_dtype(labels.dtype), ["N"]),
            helper.make_tensor_value_info(probabilities, TensorProto.DOUBLE, ["N", len(labels)]),
        ]
    inputs = [
        helper.make_tensor_value_info(
            f.name, TensorProto.STRING if f.has_levels else TensorProto.DOUBLE, ["N"]
        )
        for f in program.fields
    ]
    whole = helper.make_graph(
        graph.nodes, "ontonet", inputs, outputs, graph.constants, doc_string=program.title
    )
    opsets = [helper.make_opsetid("", OPSET)]
    onnx_model = helper.make_model(
        whole, opset_imports=opsets, ir_version=IR_VERSION, producer_name="ontonet"
    )
    return cast(bytes, onnx_model.SerializeToString())


def _choice(graph: _Graph, probabilities: str, threshold: float | None) -> str:
    if threshold is None:
        return graph.add("ArgMax", probabilities, axis=0, keepdims=0)
    second = graph.add("Gather", probabilities, np.int64(1))
    return graph.add("Cast", graph.add("Greater", second, np.float64(threshold)), to=TensorProto.INT64)


def _batches(program: Program) -> list[list[Expression]]:
    """All expressions, grouped by operation and by their height above the columns, lowest first."""
    heights: dict[Expression, int] = {}
    batches: dict[tuple[int, Hashable], list[Expression]] = defaultdict(list)

    def height(term: Term, floor: int) -> int:
        term = _resolved(term)
        if not isinstance(term, Expression):
            return floor
        if term not in heights:
            operands = _weighted(term)[1] if term.operation == "sum" else term.terms
            heights[term] = 1 + max([floor, *(height(each, floor) for each in operands)])
            shape = () if term.operation == "sum" else tuple(isinstance(each, float) for each in term.terms)
            batches[heights[term], (term.operation, shape)].append(term)
        return heights[term]

    section, floor, top = "", 0, 0  # each section starts level, so that like terms have the same height
    for step in program.steps:
        if step.section != section:
            section, floor = step.section, top
        top = max(top, height(step.value, floor))
    return [batches[key] for key in sorted(batches, key=lambda key: key[0])]


def _resolved(term: Term) -> Term:
    while isinstance(term, Expression) and term.operation == "step":
        term = term.data.value
    return term


def _weighted(total: Expression) -> tuple[float, list[Term], list[float]]:
    """A sum as a constant, operands and their weights."""
    constant, operands, weights = 0.0, list[Term](), list[float]()
    for term in total.terms:
        if isinstance(term, float):
            constant += term
            continue
        weight = 1.0
        if term.operation == "product" and len(term.terms) == 2 and isinstance(term.terms[0], float):
            weight, term = term.terms[0], term.terms[1]
        operands.append(_resolved(term))
        weights.append(weight)
    return constant, operands, weights


def _is_dense(sums: list[Expression]) -> bool:
    """Sums of one operand never are: among them are raw values, where 0 × infinity would spread NaN."""
    operands = [_weighted(each)[1] for each in sums]
    distinct = len({term for each in operands for term in each})
    return max(map(len, operands)) > 1 and len(sums) * distinct <= SPARSEST_MATRIX * sum(map(len, operands))


def _pattern(level: str, field: Field) -> str:
    """Matches every text that `level_of` gives this name, padding aside."""
    if NUMERAL.fullmatch(level):
        return _escaped(level) + ("0*" if "." in level else r"(?:\.0+)?")
    return f"(?i:{_escaped(level)})" if field.any_case or level in ("true", "false") else _escaped(level)


def _escaped(text: str) -> str:
    return "".join(each if each.isalnum() else f"\\x{{{ord(each):x}}}" for each in text)


def _free(name: str, taken: set[str]) -> str:
    """An output cannot have the name of an input."""
    return _free(name + "_", taken) if name in taken else name
