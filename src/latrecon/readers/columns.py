"""Which column is which."""

from collections.abc import Sequence

from latrecon.base.errors import LatreconError
from latrecon.readers.cells import is_numeric
from latrecon.readers.options import ReadOptions, option
from latrecon.readers.table import Table


def free_columns(table: Table, options: ReadOptions) -> list[int]:
    """Those that the options give no other task."""
    taken = {*table.indices(options.skip_columns), *table.indices(options.cov_columns)}
    taken |= set(table.label_columns(options).values())
    return [i for i in range(table.width) if i not in taken]


def named_column(table: Table, role: str, options: ReadOptions) -> int | None:
    """The column that the options give for a role, or else the only one with a usual name."""
    free, given = free_columns(table, options), getattr(options, f"{role}_column")
    if given is None:
        found = [i for i in free if table.roles[i] == role]
        return found[0] if len(found) == 1 else None
    column = table.indices(given)[0] if role == "error" else table.index(given)
    if column not in free:
        raise LatreconError(f"two options name {table.title(column)}; correct one")
    return column


def find_columns(
    table: Table, roles: Sequence[str], options: ReadOptions, label: int | None = None
) -> dict[str, int]:
    """Columns without a telling name count in their order, if there are no others."""
    found = {role: named_column(table, role, options) for role in roles}
    known = {role: column for role, column in found.items() if column is not None}
    if len(set(known.values())) == len(roles):
        return known
    given = {r: c for r, c in known.items() if getattr(options, f"{r}_column") is not None}
    taken = {label, *given.values(), *table.indices(options.error_column)}
    free = [i for i in free_columns(table, options) if i not in taken]
    open_roles = [role for role in roles if role not in given]
    # pandas and R number the rows in a first column without a name.
    for spare in (list(map(table.index, options.where)), [0] * (table.names[:1] == ("",))):
        if len(free) > len(open_roles):
            free = [i for i in free if i not in spare]
    if len(free) == len(open_roles) and len(set(given.values())) == len(given):
        in_order = given | dict(zip(open_roles, free, strict=True))
        if table.names and "value" in open_roles and is_numeric(table.names[in_order["value"]]):
            raise LatreconError(f"{table.names[0]!r:.40}, in the first row, is not a number")
        # A column such as z is a fine point, but no error.
        fits = {("point", "other"), ("value", "other"), *((r, r) for r in roles)}
        if all((r, table.roles[in_order[r]] or r) in fits for r in open_roles):
            return in_order
    missing = [role for role in roles if role not in known] or roles
    listed = f" ({', '.join(table.names)[:120]})" if table.names else ""
    message = (
        f"cannot tell what its {table.width} columns{listed} hold; name "
        f"{', '.join(option(f'{role}_column') for role in missing)}"
    )
    if "error" in missing:
        message += (
            f". Several errors, as in {option('error_column', 'stat,sys')}, add in quadrature. "
            f"Errors can also come from {option('cov_columns')}, {option('cov_file')} or "
            f"{option('error')}. If the file holds samples, pass {option('samples')} and "
            f"{option('layout')}"
        )
    raise LatreconError(message)
