"""Names and titles as people type them."""

import unicodedata

from intone.errors import InputError

MAX_NAME_LENGTH = 100


def tidy_name(name: str) -> str:
    name = " ".join(name.replace("\0", "").split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise InputError(
            f"A name or title must have from 1 to {MAX_NAME_LENGTH} characters.",
            f"名称或标题必须是 1 到 {MAX_NAME_LENGTH} 个字。",
        )
    return name


def name_key(name: str) -> str:
    """What stays the same however a name is typed."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
