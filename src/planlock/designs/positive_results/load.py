"""Read a model's results from the arrays of `planlock.estimate`."""

from typing import override

from planlock.designs.binary.load import read_call_arrays
from planlock.designs.hooks.load import OutcomeLoader
from planlock.rows.arrays import ArrayColumns, ArrayRequest, LoadedArrays, build_unreferenced_arrays


class PositiveResultsLoader(OutcomeLoader):
    @override
    def load_arrays(self, request: ArrayRequest) -> LoadedArrays:
        columns = ArrayColumns(request.arrays)
        return build_unreferenced_arrays(request, columns, read_call_arrays(request, columns))
