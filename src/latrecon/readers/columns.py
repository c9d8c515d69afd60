"""Which column is which."""

from collections.abc import Sequence

from latrecon.errors import LatreconError
from latrecon.readers.cells import is_numeric
from latrecon.readers.options import ReadOptions, option
from latrecon.readers.roles import NO_ERROR, role_of
from latrecon.readers.table import Table


def named_column(table: Table, role: str, options: ReadOptions) -> int | None:
    """The column that the options give for a role, or else the only one with a usual name."""
    if (given := getattr(options, f"{role}_column")) is not None:
        return table.index(given)
    found = [i for i, name in enumerate(table.names) if role_of(name) == role]
    return found[0] if len(found) == 1 else None


def find_columns(
    table: Table, roles: Sequence[str], options: ReadOptions, taken: Sequence[int] = ()
) -> dict[str, int]:
    """Columns without a telling name count in their order, if there are no others."""
    found = {role: named_column(table, role, options) for role in roles}
    known = {role: column for role, column in found.items() if column is not None}
    if len(set(known.values())) == len(roles):
        return known
    given = {r: c for r, c in known.items() if getattr(options, f"{r}_column") is not None}
    free = [i for i in range(table.width) if i not in {*taken, *given.values()}]
    open_roles = [role for role in roles if role not in given]
    if len(free) > len(open_roles):
        free = [i for i in free if i not in map(table.index, options.where)]
    if len(free) == len(open_roles) and len(set(given.values())) == len(given):
        in_order = given | dict(zip(open_roles, free, strict=True))
        names = {role: table.names[in_order[role]] for role in open_roles if table.names}
        if is_numeric(names.get("value", "")):
            raise LatreconError(f"{table.names[0]!r:.40}, in the first row, is not a number")
        agree = all(role_of(name) in (role, None) for role, name in names.items())
        if agree and not NO_ERROR.search(names.get("error", "")):
            return in_order
    missing = [role for role in roles if role not in known] or roles
    listed = f" ({', '.join(table.names)[:120]})" if table.names else ""
    message = (
        f"cannot tell what its {table.width} columns{listed} hold; name "
        f"{', '.join(option(f'{role}_column') for role in missing)}"
    )
    if "error" in missing:
        message += (
            f". Errors can also come from {option('cov_columns')}, {option('cov_file')} or "
            f"{option('error')}. If the file holds samples, pass {option('samples')} and "
            f"{option('layout')}"
        )
    raise LatreconError(message)
