"""What the Reading and Emotion pages share: the recording going in, and the result coming out."""

from base64 import b64encode
from collections.abc import Callable, Sequence
from typing import Any

import gradio as gr

from intone.db.history import has_room_for_visitors, save_result
from intone.db.store import Store
from intone.messages import Language, Message
from intone.registry.emotion_results import EmotionResult
from intone.registry.reading_results import ReadingResult
from intone.ui.exports import EXPORTS
from intone.ui.history import export_links
from intone.ui.limits import VISITOR_SECONDS
from intone.ui.playback import playable
from intone.ui.public.handlers import MODEL_QUEUE, html, html_block, signed_in
from intone.ui.public.uploads import Upload
from intone.ui.public.warm_up import wait_for_download

_MAX_EMBEDDED_SECONDS = 20 * 60


def recording_input(max_seconds: float, language: Language) -> gr.Textbox:
    """Shows the recorder, and returns the hidden field that carries an upload to a handler.

    `gr.Audio` would refuse webm and video files, and records with the browser's automatic gain.
    """
    html_block(
        html(
            "public/recording_input.html",
            language,
            minutes=max_seconds // 60,
            visitor_minutes=VISITOR_SECONDS // 60,
        )
    )
    return gr.Textbox(visible="hidden")


def on_click(button: gr.Button, analyse: Callable[..., str], inputs: list[Any], result: gr.HTML) -> None:
    """The first of `inputs` is the `recording_input`."""
    button.click(
        analyse,
        inputs,
        result,
        js="async (_, ...rest) => [await recordingInput.send(), ...rest]",
        api_visibility="private",
        **MODEL_QUEUE,
    ).then(None, js="() => recordingInput.showResult()", api_visibility="private")


def start_progress(progress: gr.Progress, language: Language) -> Callable[[float], object]:
    """Waits out the encoder's download, and returns what reports the analysis's progress."""
    downloading = Message("Downloading the speech encoder, once only", "正在下载语音编码器（只需一次）")
    wait_for_download(lambda share: progress(share, downloading(language)))

    def report(share: float) -> None:
        progress(share, Message("Listening", "正在分析")(language))

    report(0)
    return report


def present(
    store: Store,
    request: gr.Request,
    language: Language,
    upload: Upload,
    result: EmotionResult | ReadingResult,
    *,
    keep: bool = False,
    others: Sequence[EmotionResult] = (),
) -> str:
    """Saves the owner's result. A visitor's goes whole into their page, so nothing need stay here."""
    kind = "emotion" if isinstance(result, EmotionResult) else "reading"
    saved_id, keep = "", keep and store.storage.durable and has_room_for_visitors(store)
    if signed_in(request) and store.storage.durable:
        saved_id = save_result(store, result, upload.path.read_bytes(), upload.name)
        audio_url, exports = f"/history/{saved_id}/audio", export_links(kind, saved_id)
    else:
        if keep:
            save_result(store, result, upload.path.read_bytes(), upload.name, "visitor")
        embedded = result.seconds <= _MAX_EMBEDDED_SECONDS
        audio_url = _data_url("audio/mpeg", playable(upload.path)) if embedded else ""
        exports = {
            extension: _data_url("application/octet-stream", export.write(result))
            for extension, export in EXPORTS[kind].items()
        }
    return html(
        "public/fresh_result.html",
        language,
        kind=kind,
        result=result,
        others=others,
        audio_url=audio_url,
        exports=exports,
        saved_id=saved_id,
        kept=keep,
        durable=store.storage.durable,
    )


def _data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
