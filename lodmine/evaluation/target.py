"""What is to be predicted, and for which rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lodmine.arrays import Floats, Ints
from lodmine.errors import InputError, listing, plural, unknown
from lodmine.features.labels import Labels
from lodmine.options import UNSUPERVISED, Task
from lodmine.table.read import Table
from lodmine.table.strays import is_mostly_numbers, no_numbers

MOST_CLASSES = 500
_VERDICTS = {
    **dict.fromkeys(["1", "true", "yes", "wrong"], 1.0),
    **dict.fromkeys(["0", "false", "no", "right"], 0.0),
    "": np.nan,
}


@dataclass(frozen=True, eq=False)
class Target:
    task: Task
    column: str
    """Empty when outliers are sought with no verdict at all."""
    rows: Ints
    """The table's rows that take part. Splits and predictions count positions in this list."""
    values: Floats | Ints
    """Beside `rows`: a number, a class's position, or for outliers 1 (wrong), 0 (right) or NaN."""
    classes: tuple[str, ...] = ()
    positive: int = 1
    """The class that curves are drawn for."""
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.rows)

    def labels(self, rows: Ints) -> Labels | None:
        """What some rows' features may be fitted on. Verdicts and known clusters serve only to judge."""
        return None if self.task in UNSUPERVISED else Labels(self.values[rows], bool(self.classes))

    def shown(self, values: Floats | Ints) -> np.ndarray:
        """Values or predictions as a person knows them."""
        if self.task == "clustering":
            return values.astype(int) + 1
        return np.array(self.classes, object)[values.astype(int)] if self.classes else values


def infer_task(table: Table, column: str) -> Task:
    """Classification for text, booleans and two-valued targets; regression for other numbers."""
    if table.is_numeric(column):
        return "regression" if table.frame[column].nunique() > 2 else "classification"
    # Regression then names the odd cell.
    return "regression" if is_mostly_numbers(table.text[column]) else "classification"


def read_target(
    table: Table, column: str | None, task: Task | None, *, min_count: int = 1, positive: str | None = None
) -> Target:
    """The target of a task, for the rows that state it."""
    if task == "outliers":
        return _verdicts(table, table.column(column) if column else "")
    if task == "clustering":
        return _known_classes(table, table.column(column) if column else "")
    if not column:
        raise InputError(
            'Choose a target column to predict, or a task that needs none: "outliers" or "clustering".'
        )
    column = table.column(column)
    task = task or infer_task(table, column)
    stated = _numbers(table, column) if task == "regression" else class_labels(table, column)
    common = stated.map(stated.value_counts()) >= min_count
    rows = np.flatnonzero(common)
    left_out = {
        f'no "{column}"': int(stated.isna().sum()),
        f'a "{column}" that occurs fewer than {min_count} times': int((stated.notna() & ~common).sum()),
    }
    notes = tuple(f"Left out: {plural(count, 'row')} with {why}." for why, count in left_out.items() if count)
    codes, levels = pd.factorize(stated.iloc[rows], sort=True)
    if len(levels) < 2:
        found = (
            f"only one value, {listing(table.text[column].iloc[rows[:1]])}" if len(levels) else "no values"
        )
        raise InputError(
            " ".join([f'The target "{column}" has {found}. Choose a column that varies.', *notes])
        )
    if task == "regression":
        return Target(task, column, rows, stated.to_numpy(float)[rows], notes=notes)
    if len(levels) > MOST_CLASSES or len(levels) == len(rows) or len(levels) > max(len(rows) / 2, 20):
        raise InputError(
            f'The target "{column}" has {len(levels):,} different values in {len(rows):,} rows, too many for '
            'classes. Choose another column, predict it as a number, or drop rare values with "min_count".'
        )
    classes = tuple(map(str, levels))
    written = table.text[column].iloc[rows]
    if table.is_numeric(column) and len(respelt := written[written != stated.iloc[rows]]):
        notes += (
            f'"{respelt.iloc[0]}" and "{stated[respelt.index[0]]}" are one number, and so one class. '
            "To keep such classes apart, put a letter before each.",
        )
    if lone := levels[np.bincount(codes) == 1].tolist():
        notes += (
            f"A class with one row cannot be both learnt and tested: {listing(lone, 5)}. Mend or empty such "
            'cells, or leave their rows out with a "min_count" of 2.',
        )
    return Target(task, column, rows, codes, classes, _positive(classes, codes, positive), notes)


def class_labels(table: Table, column: str) -> pd.Series:
    """Each row's class, or NaN. Spellings that differ in case or spaces only get the commonest one."""
    text = table.text[column].str.replace(r"\s+", " ", regex=True).where(table.frame[column].notna())
    text = text.where(text != "")
    same = table.frame[column] if table.is_numeric(column) else _folded(text)
    spellings = pd.DataFrame({"same": same, "text": text}).value_counts().reset_index()
    commonest = spellings.sort_values(["count", "text"], ascending=[False, True]).drop_duplicates("same")
    return same.map(commonest.set_index("same")["text"])


def _folded(text: pd.Series) -> pd.Series:
    return text.str.normalize("NFC").str.casefold().str.replace(" ", "")


def _numbers(table: Table, column: str) -> pd.Series:
    if table.frame[column].dtype.kind in "iufb":
        numbers = table.frame[column].astype(float)
        return numbers.where(np.isfinite(numbers))
    odd = no_numbers(table.text[column])
    cause = f'row {odd.index[0] + 1} has "{odd.iloc[0]}"' if len(odd) else "its cells are not written alike"
    raise InputError(
        f'Regression needs numbers in "{column}", but {cause}. Mend that, or choose classification.'
    )


def _positive(classes: tuple[str, ...], codes: Ints, chosen: str | None) -> int:
    if chosen is None:
        sizes = np.bincount(codes)
        if (sizes > 1).sum() >= 2:  # one row makes no curve
            sizes[sizes == 1] = len(codes)
        return len(classes) - 1 - int(np.argmin(sizes[::-1]))
    folded = [name.casefold() for name in classes]
    if chosen.casefold() not in folded:
        raise unknown("class", chosen, classes)
    return folded.index(chosen.casefold())


def _known_classes(table: Table, column: str) -> Target:
    """All rows are clustered; those with a class also count for the ARI."""
    values = np.full(len(table), np.nan)
    known = read_target(table, column, "classification") if column else None
    if known:
        values[known.rows] = known.values
    return Target("clustering", column, np.arange(len(table)), values, known.classes if known else ())


def _verdicts(table: Table, column: str) -> Target:
    rows = np.arange(len(table))
    if not column:
        return Target("outliers", "", rows, np.full(len(table), np.nan))
    cells = Table.of(table.frame[[column]]).text[column].str.lower()
    odd = cells[~cells.isin(_VERDICTS)]
    if len(odd):
        raise InputError(
            f'For outliers, "{column}" must hold 1, true or "wrong" for a wrong row, 0, false or "right" for a '
            f'right one, and nothing where it is unknown. Row {odd.index[0] + 1} has "{odd.iloc[0]}".'
        )
    values = cells.map(_VERDICTS).to_numpy(float)
    both = (values == 0).any() and (values == 1).any()
    notes = (
        () if both else (f'An AUC needs both wrong and right rows in "{column}", so rows are only ranked.',)
    )
    return Target("outliers", column, rows, values if both else np.full(len(table), np.nan), notes=notes)
