"""Which column says who the customer is. A help desk numbers people its own way, so only the store can tell."""

from collections.abc import Callable, Sequence
from itertools import islice

from support_kit.base import BadInput, log
from support_kit.files.rows import Row, Table, key_of
from support_kit.text.columns import values_in

Knows = Callable[[str], object]  # from a sender to the store's customer, or None

SAMPLE = 200  # rows, spread over the file: a look-up may be a call to another system


def matching_columns(table: Table, rows: Sequence[Row], keys: Sequence[str], knows: Knows) -> list[str]:
    """Those of the columns that hold the store's customers. If none does, all of them, and a warning."""
    names = {key_of(name): name for name in table.columns}
    cells = (one for row in rows[:: len(rows) // SAMPLE + 1] for one in (row.cells, *row.messages[:2]))
    sample = [senders for one in cells if (senders := values_in(one, keys))]
    if not sample or (len(keys) == 1 and any(known(knows, row[keys[0]]) for row in sample)):
        return list(keys)
    found = {sender: known(knows, sender) for sender in {sender for row in sample for sender in row.values()}}
    hits = {key: [bool(found[row[key]]) for row in sample if key in row] for key in keys}
    shares = {key: sum(each) / len(each) for key, each in hits.items() if any(each)}
    if not shares:
        tried = " or ".join(f"{names[key]} (such as {sender[:40]!r})" for key, sender in islice(sample[0].items(), 3))
        fix = "Name the right column with --column customer_id=NAME, or the right store with --world."
        log.warning("%s: the store knows nobody in %s, so all are asked to sign in. %s", table.where, tried, fix)
        return list(keys)
    best, *others = [key for key, share in shares.items() if share >= max(shares.values()) / 2]
    for other in others:  # a help desk's 17 may be the store's 17 by chance, and someone else
        both = [(row[best], row[other]) for row in sample if found.get(row.get(best, "")) and other in row]
        differ = [one.isdigit() and found[two] not in (None, two, found[one]) for one, two in both]
        if sum(differ) > len(differ) / 2:
            cause = f"{names[best]} and {names[other]} name different customers"
            raise BadInput(f"{table.where}: {cause}. Choose one with --column customer_id=NAME.")
    return [best, *others]


def known(knows: Knows, sender: str) -> object:
    try:
        return knows(sender) or None
    except Exception:  # the agent makes the same look-up, and reports its failure
        return sender
