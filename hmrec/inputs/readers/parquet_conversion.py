"""Converts rows that DuckDB cannot read in place to a parquet file of text with line numbers."""

import itertools
from collections.abc import Iterator, Sequence

from hmrec.engine.files import write_atomically
from hmrec.inputs.readers.table import HEAD_ROWS, InputFile, Layout, Table, make_column_names

Row = tuple[int, Sequence[str]]
"""A line number and the cells of that line."""
BATCH_BYTES = 40_000_000
CELL_OVERHEAD_BYTES = 60


def convert_rows(file: InputFile, header: Sequence[str], rows: Iterator[Row], sheet: str | None = None) -> Table:
    """Copy `rows` to the cache. A missing field is null, extra fields go to `_overflow`, and secrets are blank."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns, copy_path = make_column_names(header, file.path), file.get_copy_path(sheet)
    width, secrets = len(columns), file.find_secrets(columns)
    schema = pa.schema([*((name, pa.string()) for name in (*columns, "_overflow")), ("_line", pa.int64())])
    top_rows = list(itertools.islice(rows, HEAD_ROWS))
    row_bytes = CELL_OVERHEAD_BYTES * max(width, 5) + max((sum(map(len, cells)) for _, cells in top_rows), default=0)
    rows = itertools.chain(top_rows, rows)
    with write_atomically(copy_path) as temp_path, pq.ParquetWriter(temp_path, schema) as writer:
        while batch := list(itertools.islice(rows, 1 + BATCH_BYTES // row_bytes)):
            fields = itertools.islice(itertools.zip_longest(columns, *(cells for _, cells in batch)), width)
            texts = [[""] * len(batch) if field[0] in secrets else field[1:] for field in fields]
            overflow = ["".join(cells[width:]) if len(cells) > width else None for _, cells in batch]
            writer.write_table(pa.table([*texts, overflow, [line for line, _ in batch]], schema=schema))
    head = file.make_head((cells for _, cells in top_rows), columns)
    return Table(file.path, copy_path, Layout(columns, is_converted=True), head, sheet, has_header=any(header))
