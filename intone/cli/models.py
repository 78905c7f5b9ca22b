"""`intone models`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from intone.cli import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("models", help="list the models, with their measured quality")
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    parser.set_defaults(run=_list_models)


def _list_models(options: Namespace) -> None:
    for model in _descriptions():
        if options.json:
            print(json.dumps(model))
            continue
        print(model.pop("name"))
        for key, value in model.items():
            if isinstance(value, dict):
                value = [f"{name} {figure:.3g}" for name, figure in value.items()]
            if value:
                print(f"  {key}: {value if isinstance(value, str) else '; '.join(value)}")


def _descriptions() -> Iterator[dict[str, Any]]:
    from intone.registry.contracts import Description, EmotionPlugin
    from intone.registry.discovery import installed_registry

    registry = installed_registry()
    plugins: list[Description] = [*registry.emotion_plugins.values(), *registry.reading_plugins.values()]
    for plugin in plugins:
        kind, offers = (
            ("emotion", "labels") if isinstance(plugin, EmotionPlugin) else ("reading", "languages")
        )
        yield {
            "name": plugin.name,
            "kind": kind,
            "summary": plugin.summary.en,
            offers: getattr(plugin, offers),
            "licence": plugin.licence,
            "corpora": plugin.corpora,
            "quality": dict(plugin.quality),
            "weights_hash": plugin.weights_hash,
        }
    for broken in registry.broken:
        yield {"name": broken.name, "error": broken.reason}
