"""New data, as exported code reads it."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._table import Cells, Kind, cells_of


class Columns(Mapping[str, Cells]):
    """The columns of new data, each converted only if a formula reads it."""

    def __init__(
        self, data: Any, places: Mapping[str, int], kinds: Mapping[str, Kind]
    ) -> None:
        self._data, self._places, self.kinds = data, places, kinds
        self.rows = len(data)

    def __getitem__(self, name: str) -> Cells:
        if name not in self._places:
            raise ValueError(f"the model needs the column {name!r}")
        data = self._data.iloc if isinstance(self._data, pd.DataFrame) else self._data
        return cells_of(data[:, self._places[name]], self.kinds[name], name)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class WithRows(Mapping[str, Cells]):
    """Leads with a column of zeros, from which exported code counts the rows."""

    def __init__(self, columns: Columns) -> None:
        self._columns = columns

    def __getitem__(self, name: str) -> Cells:
        return self._columns[name] if name else np.zeros(self._columns.rows)

    def __iter__(self) -> Iterator[str]:
        return iter(["", *self._columns])

    def __len__(self) -> int:
        return len(self._columns) + 1
