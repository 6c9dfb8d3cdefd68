from support_kit.cobalt.store import Store
from support_kit.files.storage import parse


def parse_store(document):
    """What `load_store` makes of a file that holds this document."""
    return parse(Store, document, "the store", needs=())
