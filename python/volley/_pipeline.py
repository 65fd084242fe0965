"""Pipelines, with their expressions as text."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _interrupts, _native
from ._data import Data, Stream
from ._operands import Literal, Operand, Source, handle_of, parameter_of

if TYPE_CHECKING:
    from ._native import Handle

_LAZY = 8


@dataclass(frozen=True)
class Pipeline:
    """Fused stages over a table. Each method returns a longer pipeline; nothing runs before collect or stream."""

    source: Source
    stages: tuple[tuple[str, str], ...] = ()
    parameters: tuple[tuple[str, Handle], ...] = ()

    def _then(self, name: str, *texts: str) -> Pipeline:
        stage = name, ", ".join(texts)
        return Pipeline(self.source, (*self.stages, stage), self.parameters)

    def _run(self, flags: int) -> Handle:
        source = handle_of(self.source)
        return _native.pipeline(source, self.stages, self.parameters, flags)

    def bind(self, /, **values: Operand | Iterable[Literal]) -> Pipeline:
        """Gives values to the $names of earlier and later stages, in place of any that they had.

        Each acts as a literal. A collection or a column may stand for the values of in.
        """
        given = {name: parameter_of(value) for name, value in values.items()}
        parameters = dict(self.parameters) | given
        return Pipeline(self.source, self.stages, tuple(parameters.items()))

    def filter(self, predicate: str) -> Pipeline:
        return self._then("filter", predicate)

    def select(self, *expressions: str) -> Pipeline:
        return self._then("select", *expressions)

    def with_columns(self, *expressions: str) -> Pipeline:
        return self._then("with", *expressions)

    def group_by(self, *keys: str) -> Pipeline:
        """Groups the rows for the aggregate that must follow."""
        return self._then("group_by", *keys)

    def aggregate(self, *aggregates: str) -> Pipeline:
        return self._then("aggregate", *aggregates)

    def limit(self, rows: int) -> Pipeline:
        return self._then("limit", str(rows))

    def partial(self) -> Pipeline:
        """Leaves the aggregates unfinished, as rows that merge can combine with others."""
        return self._then("partial")

    def merge(self) -> Pipeline:
        return self._then("merge")

    def collect(self) -> Data:
        return Data(self._run(0))

    def stream(self) -> Stream:
        _interrupts.reach_other_threads()
        return Stream(self._run(_LAZY))
