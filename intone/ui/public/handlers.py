"""What every Gradio handler shares: a stated role, and errors as sentences."""

import logging
from collections.abc import Callable
from functools import wraps
from html import escape
from typing import Any, Literal, TypeVar, cast

import gradio as gr

from intone.db.faults import storage_fault
from intone.errors import IntoneError
from intone.messages import Language, Message
from intone.ui.access import SignInNeededError, is_owner
from intone.ui.error_pages import UNEXPECTED
from intone.ui.limits import QUEUE_LENGTH
from intone.ui.pages import fragment, language_of

_Handler = TypeVar("_Handler", bound=Callable[..., Any])

MODEL_QUEUE: dict[str, Any] = {"concurrency_id": "models", "concurrency_limit": QUEUE_LENGTH + 8}
"""For every event that runs a model. Gradio cannot tell people apart, so they wait in `Limits.turn`."""

_log = logging.getLogger(__name__)


def _error_notice(text: str) -> str:
    return f'<div class="intone"><p class="notice error" role="alert">{escape(text)}</p></div>'


def handler(
    role: Literal["anyone", "owner"], on_error: Callable[[str], Any] = _error_notice
) -> Callable[[_Handler], _Handler]:
    """For a function with a `gr.Request` parameter. Hiding its controls would not stop it being called."""

    def decorate(function: _Handler) -> _Handler:
        @wraps(function)
        def checked(*arguments: Any) -> Any:
            request = next(argument for argument in arguments if isinstance(argument, gr.Request))
            try:
                if role == "owner" and not signed_in(request):
                    raise SignInNeededError
                return function(*arguments)
            except IntoneError as error:
                message = error.message
            except Exception as error:
                _log.exception("%s failed", function.__name__)
                message = fault.message if (fault := storage_fault(error)) else UNEXPECTED
            return on_error(message(language_of(cast(Any, request.request))))

        checked.role = role  # type: ignore[attr-defined]
        return cast(_Handler, checked)

    return decorate


def signed_in(request: gr.Request) -> bool:
    return request.request is not None and is_owner(request.request)


def html(template: str, language: Language, **context: Any) -> str:
    return f'<div class="intone">{fragment(template, language, **context)}</div>'


def html_block(value: str = "", **options: Any) -> gr.HTML:
    return gr.HTML(value, apply_default_css=False, **options)


def choices(names: dict[str, Message], language: Language) -> list[tuple[str, str]]:
    return [(name(language), value) for value, name in names.items()]
