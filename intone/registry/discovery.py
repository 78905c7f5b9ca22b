"""Finds plugins and loads each model once.

A provider is a function that returns plugins. Built-in and outside providers take the same path.
"""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, TypeVar

from intone.errors import IntoneError, ModelError
from intone.registry.contracts import EmotionBackend, EmotionPlugin, Plugin, ReadingPlugin, ReadingScorer

ENTRY_POINT_GROUP = "intone.plugins"

# Listed here because a Space runs a bare checkout, which has no package metadata.
_BUILT_IN = (
    EntryPoint("emotion", "intone.plugins.emotion:plugins", ENTRY_POINT_GROUP),
    EntryPoint("reading", "intone.plugins.reading:plugins", ENTRY_POINT_GROUP),
    EntryPoint("panel", "intone.plugins.panel_fluency:plugins", ENTRY_POINT_GROUP),
)

_Kind = TypeVar("_Kind", EmotionPlugin, ReadingPlugin)


@dataclass(frozen=True)
class BrokenPlugin:
    """A provider may also return one of these, for a model of its own that it cannot offer."""

    name: str
    reason: str


class Registry:
    def __init__(self, providers: Iterable[EntryPoint]) -> None:
        self._providers = tuple(providers)
        self._models: dict[tuple[str, str], Any] = {}
        self._loading = threading.RLock()
        self.refresh()

    def refresh(self) -> None:
        """Ask the providers again, as after training a model."""
        plugins: dict[str, Plugin] = {}
        broken: list[BrokenPlugin] = []
        for provider in self._providers:
            for plugin in _provided_by(provider):
                if isinstance(plugin, BrokenPlugin):
                    broken.append(plugin)
                elif plugin.name in plugins:
                    reason = f"Duplicate name: {provider.value} offers a name that another plugin has."
                    broken.append(BrokenPlugin(plugin.name, reason))
                else:
                    plugins[plugin.name] = plugin
        self._plugins, self.broken = plugins, tuple(broken)

    @property
    def emotion_plugins(self) -> dict[str, EmotionPlugin]:
        return self._of_kind(EmotionPlugin)

    @property
    def reading_plugins(self) -> dict[str, ReadingPlugin]:
        return self._of_kind(ReadingPlugin)

    def emotion_backend(self, name: str) -> tuple[EmotionPlugin, EmotionBackend]:
        plugin = self._find(EmotionPlugin, name)
        return plugin, self._load(plugin)

    def reading_scorer(self, name: str) -> tuple[ReadingPlugin, ReadingScorer]:
        plugin = self._find(ReadingPlugin, name)
        return plugin, self._load(plugin)

    def _of_kind(self, kind: type[_Kind]) -> dict[str, _Kind]:
        return {name: plugin for name, plugin in self._plugins.items() if isinstance(plugin, kind)}

    def _find(self, kind: type[_Kind], name: str) -> _Kind:
        if name not in self._plugins:
            self.refresh()  # Another process may have just trained it.
        if plugin := self._of_kind(kind).get(name):
            return plugin
        for broken in self.broken:
            if broken.name == name:
                raise _unusable(name, broken.reason)
        names = ", ".join(self._of_kind(kind))
        raise ModelError(
            f"There is no model named “{name}”. Choose from: {names}.",
            f"没有名为“{name}”的模型。可选：{names}。",
        )

    def _load(self, plugin: Plugin) -> Any:
        key = (plugin.name, plugin.weights_hash)
        with self._loading:
            if key not in self._models:
                try:
                    self._models[key] = plugin.load()
                except IntoneError:
                    raise
                except Exception as error:
                    raise _unusable(plugin.name, _reason(error)) from error
            return self._models[key]


@cache
def installed_registry() -> Registry:
    """The built-in plugins, the user's trained models, and those of installed packages."""
    return Registry([*_BUILT_IN, *entry_points(group=ENTRY_POINT_GROUP)])


def _provided_by(provider: EntryPoint) -> list[Plugin | BrokenPlugin]:
    try:
        plugins = list(provider.load()())
    except Exception as error:  # Outside code can fail in any way, and must stop nothing else.
        return [BrokenPlugin(provider.name, _reason(error))]
    if all(isinstance(plugin, Plugin | BrokenPlugin) for plugin in plugins):
        return plugins
    return [BrokenPlugin(provider.name, "It must return EmotionPlugin or ReadingPlugin objects.")]


def _reason(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _unusable(name: str, reason: str) -> ModelError:
    return ModelError(f"The model “{name}” cannot be used. {reason}", f"模型“{name}”无法使用。{reason}")
