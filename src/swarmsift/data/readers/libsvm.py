"""Read the sparse format of libsvm and SVMlight, and keep it sparse."""

import io
import re
from itertools import islice

import numpy as np

from swarmsift.data.annotated import sparse_frame
from swarmsift.data.columns import ColumnReader, spell_cells
from swarmsift.data.contents import Contents
from swarmsift.data.limits import check_cells
from swarmsift.data.names import quote
from swarmsift.data.options import ReadOptions

ROW = re.compile(rb"\s*([^\s:]+)?(\s+qid:\d+)?(?P<pairs>(?:\s+\d+:[^\s:,;]+)*+)\s*")


def is_libsvm(data: bytes) -> bool:
    """Whether the first rows are each a label and pairs of index:value. A header such as `id time` is not."""
    lines = (line.partition(b"#")[0] for line in io.BytesIO(data))
    has_pairs = False
    for line in islice(filter(bytes.strip, lines), 100):
        row = ROW.fullmatch(line)
        if not row or not (row["pairs"] or re.fullmatch(rb"[-+]?[\d.]+", row[1] or b"")):
            return False
        has_pairs |= bool(row["pairs"])
    return has_pairs


def read_libsvm(data: bytes, options: ReadOptions) -> Contents:
    """The columns are named by the file's own indices, so x1 is the same column in any file of a data set."""
    from sklearn.datasets import load_svmlight_file

    if options.transpose:
        raise ValueError("A libsvm file has a row for each sample; leave out the transpose option.")
    try:
        matrix, labels, queries = load_svmlight_file(io.BytesIO(data), zero_based=True, query_id=True)
    except (ValueError, OverflowError) as error:
        raise ValueError(
            f"The libsvm file cannot be read ({quote(error)}); each row needs one number as its label, "
            "then index:value pairs with rising indices."
        ) from None
    # A few new rows need not mention the highest index, which is then 0 like any other.
    indices = [int(name[1:]) for name in options.needed if re.fullmatch(r"x\d+", name)]
    check_cells(1, width := max(matrix.shape[1], max(indices, default=0) + 1))
    matrix.resize(len(labels), width)
    if len(queries) not in (0, len(labels)):
        raise ValueError("Only some rows of the libsvm file have a qid; give one to all or to none.")
    reader = ColumnReader(options, typed=True)
    reader.blank_missing(matrix.data)
    reader.blank_missing(labels)

    first = min(1, matrix.indices.min(), *indices)
    names = [f"x{j}" for j in range(first, matrix.shape[1])]
    frame = sparse_frame(matrix[:, first:], names)
    if len(queries):
        frame["qid"] = queries
    frame["y"] = labels
    for j in options.nominal_positions(frame.columns.tolist()):
        frame.isetitem(j, reader.read(frame.columns[j], spell_cells(frame.iloc[:, j]), nominal=True))
    set_aside = [len(names)] if len(queries) else []
    return Contents(frame, "libsvm", set_aside=set_aside, n_gaps=int(np.isnan(matrix.data).sum()))
