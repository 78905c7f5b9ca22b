"""Errors meant for users: each is a sentence that names the cause, in both languages."""

from intone.messages import Message


class IntoneError(Exception):
    """Root of every error that is safe to show to a user."""

    def __init__(self, en: str, zh: str) -> None:
        super().__init__(en, zh)
        self.message = Message(en, zh)

    def __str__(self) -> str:
        return self.message.en


class InputError(IntoneError):
    """An option, table or form value cannot be used."""


class AudioError(IntoneError):
    """A recording cannot be decoded, or holds nothing to judge."""


class PassageError(IntoneError):
    """A passage is empty, too long or wrongly annotated."""


class WrongPassageError(IntoneError):
    """The speech in a recording is not a reading of the passage."""


class ModelError(IntoneError):
    """A model is unknown, broken or cannot be downloaded."""
