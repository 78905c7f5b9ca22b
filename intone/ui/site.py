"""The parts of the site."""

from typing import NamedTuple

from intone.messages import Message

KEEPING_DATA = ("intone.ui.history", "intone.ui.classroom", "intone.ui.panel")
"""These open only where the storage is durable."""
ROUTERS = ("intone.ui.sign_in", "intone.ui.storage", *KEEPING_DATA)
"""Modules with a `router`. Work at start-up and shut-down goes in that router's `lifespan`."""


class Section(NamedTuple):
    path: str
    title: Message
    owner_only: bool = False


NAVIGATION = (
    Section("/", Message("Reading", "朗读")),
    Section("/emotion", Message("Emotion", "情绪")),
    Section("/panel", Message("Panel", "专家评审"), owner_only=True),
    Section("/classes", Message("Classes", "班级"), owner_only=True),
    Section("/history", Message("History", "历史记录"), owner_only=True),
    Section("/compare", Message("Compare", "对比")),
    Section("/models", Message("Models", "模型")),
    Section("/storage", Message("Storage", "存储"), owner_only=True),
)
