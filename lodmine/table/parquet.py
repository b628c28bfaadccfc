"""The Parquet format, in which a few bytes can stand for very many."""

import io

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from lodmine.table.limits import check_bytes, check_shape


def read_parquet(content: bytes, name: str) -> pd.DataFrame:
    file = pq.ParquetFile(io.BytesIO(content))
    _check_size(file, content, name)
    table = file.read()
    kinds = [
        each.with_type(pa.float64()) if pa.types.is_decimal(each.type) else each for each in table.schema
    ]
    frame = table.cast(pa.schema(kinds, table.schema.metadata)).to_pandas()
    return frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame


def _check_size(file: pq.ParquetFile, content: bytes, name: str) -> None:
    about, columns = file.metadata, list(file.schema)
    check_shape(name, about.num_rows, about.num_columns)
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    check_bytes(name, sum(group.total_byte_size for group in groups))
    widths = [max(8, column.length) for column in columns]
    check_bytes(
        name, sum(each.column(at).num_values * width for each in groups for at, width in enumerate(widths))
    )
    # A text that repeats is stored once. It is measured as stored, before it is written out for each row.
    texts = [column.path for column in columns if column.physical_type == "BYTE_ARRAY"]
    coded = pq.ParquetFile(io.BytesIO(content), read_dictionary=texts)
    size = 0
    for at in range(about.num_row_groups):
        size += sum(
            _text_bytes(part) for each in coded.read_row_group(at, texts).columns for part in each.chunks
        )
        check_bytes(name, size)


def _text_bytes(values: pa.Array) -> int:
    if isinstance(values, pa.DictionaryArray):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if isinstance(values, pa.StructArray):
        return sum(map(_text_bytes, values.flatten()))
    return _text_bytes(values.values) if pa.types.is_nested(values.type) else 0
