"""recommendations.parquet and Kaggle's submission, from a cursor that sees the coded tables.

Codes turn into ids by position, a range of customers at a time. A join would lose the order of the rows,
and sorting them again with their long ids would cost more than making the lists did.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from hmrec.engine.session import Connection
from hmrec.engine.statements import render_statement

ROWS_PER_CHUNK = 1_200_000
SCHEMA = pa.schema(
    {
        "customer_id": pa.dictionary(pa.int32(), pa.string()),
        "rank": pa.int32(),
        "article_id": pa.dictionary(pa.int32(), pa.string()),
        "score": pa.float32(),
        "source": pa.string(),
    }
)


def write_lists(cursor: Connection, path: Path) -> None:
    articles = _read_column(cursor, "lists.article_ids")
    # Without Arrow's own schema in the file, every reader sees the ids as plain text.
    options = {"store_schema": False, "dictionary_pagesize_limit": 1 << 26, "write_statistics": ["rank"]}
    with pq.ParquetWriter(
        path, SCHEMA, use_dictionary=["customer_id", "rank", "article_id", "source"], **options
    ) as file:
        for codes, lists in _read_list_chunks(cursor, ["rank", "score", "source"]):
            customers = pc.subtract(lists["customer"].combine_chunks(), pa.scalar(codes.start, pa.int32()))
            ids = {
                "customer_id": pa.DictionaryArray.from_arrays(
                    customers, _read_column(cursor, "lists.customer_ids", codes=codes)
                ),
                "article_id": pa.DictionaryArray.from_arrays(lists["article"].combine_chunks(), articles),
            }
            columns = [ids[name] if name in ids else lists[name] for name in SCHEMA.names]
            file.write_table(pa.table(columns, schema=SCHEMA), ROWS_PER_CHUNK)


def write_submission(cursor: Connection, path: Path) -> None:
    """Write one row for each customer, with the article ids separated by spaces."""
    articles = _read_column(cursor, "lists.article_ids")
    with pa.output_stream(path, None) as file:
        file.write(b"customer_id,prediction\n")
        for codes, lists in _read_list_chunks(cursor, ["rank"]):
            members = _read_column(cursor, "lists.members", codes=codes).to_numpy()
            starts = np.append(np.searchsorted(lists["customer"].to_numpy(), members), lists.num_rows)
            slots = pa.ListArray.from_arrays(starts, articles.take(lists["article"].combine_chunks()))
            customer_ids = _read_column(cursor, "lists.customer_ids", codes=codes).take(members - codes.start)
            customer, prediction = map(_quote_csv_fields, (customer_ids, pc.binary_join(slots, " ")))
            lines = pc.binary_join_element_wise(customer, ",", prediction, "\n", "")
            file.write(pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "")[0].as_buffer())


def _read_list_chunks(cursor: Connection, columns: list[str]) -> Iterator[tuple[range, pa.Table]]:
    """Yield each range of customer codes with its sorted lists. They are usually stored sorted."""
    ((last_code, max_rank),) = cursor.execute(render_statement("lists.extent")).fetchall()
    customers_per_chunk = ROWS_PER_CHUNK // (max_rank or 1)
    for first_code in range(0, last_code + 1, customers_per_chunk):
        codes = range(first_code, first_code + customers_per_chunk)
        lists = cursor.sql(render_statement("lists.slots", columns=columns, codes=codes)).to_arrow_table()
        slots = lists["customer"].to_numpy().astype(np.int64) * (max_rank or 1) + lists["rank"].to_numpy()
        yield codes, lists if (np.diff(slots) > 0).all() else lists.take(np.argsort(slots))


def _read_column(cursor: Connection, statement: str, **variables: object) -> pa.Array:
    return cursor.sql(render_statement(statement, **variables)).to_arrow_table().column(0).combine_chunks()


def _quote_csv_fields(fields: pa.Array) -> pa.Array:
    """Quote only the fields that need it, as Kaggle's file does. Arrow's CSV writer quotes all or none."""
    text = fields.buffers()[2].to_pybytes()
    if not any(mark in text for mark in (b",", b'"', b"\n", b"\r")):
        return fields
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(fields, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(fields, '[,"\r\n]'), quoted, fields)
