"""The Emotion page."""

import json
from typing import Any

import gradio as gr

from intone.analysis.emotion import MAX_SECONDS, compare_models, recognise_emotion
from intone.analysis.emotion_models import load_model
from intone.db.store import Store
from intone.examples import EMOTION_EXAMPLES
from intone.messages import Language
from intone.registry.discovery import installed_registry
from intone.registry.emotion_names import (
    CELLS,
    DEFAULT_FEATURES,
    DEFAULT_MODEL,
    ENSEMBLE,
    FEATURES,
    split_name,
)
from intone.registry.emotion_results import Voting
from intone.ui.emotion_view import VOTES
from intone.ui.pages import translator
from intone.ui.public.analysis import on_click, present, recording_input, start_progress
from intone.ui.public.handlers import choices, handler, html, html_block
from intone.ui.public.uploads import take


def emotion_page(blocks: gr.Blocks, store: Store, language: Language) -> None:
    t = translator(language)
    html_block(html("public/heading.html", language, page="emotion"))
    with gr.Row():
        with gr.Column():
            recording = recording_input(MAX_SECONDS, language)
            html_block(html("public/examples.html", language, examples=EMOTION_EXAMPLES))
        with gr.Column():
            model = gr.Radio(_models(language), value=DEFAULT_MODEL, label=t("Model", "模型"))
            features = gr.Radio(list(FEATURES), value=DEFAULT_FEATURES, label=t("Features", "特征"))
            voting = gr.Radio(choices(VOTES, language), value="soft", label=t("Voting", "投票方式"))
            compare = gr.Checkbox(label=t("Also show all models side by side", "同时对比所有模型"))
    button = gr.Button(t("Recognise emotion", "开始识别"), variant="primary", elem_id="analyse")

    @handler("anyone")
    def recognise(
        file: str,
        model: str,
        features: str,
        voting: Voting,
        compare: bool,
        request: gr.Request,
        progress: gr.Progress = gr.Progress(),  # noqa: B008 (how Gradio is asked for one)
    ) -> str:
        with take(json.loads(file), request) as upload:
            report = start_progress(progress, language)
            name = load_model(model, features).plugin.name
            others = compare_models(upload.path, voting=voting, progress=report) if compare else []
            result = next((other for other in others if other.model == name), None) or recognise_emotion(
                upload.path, model=name, voting=voting, progress=report
            )
            return present(store, request, language, upload, result, others=others)

    @handler("anyone")
    def list_models(request: gr.Request) -> Any:
        installed_registry().refresh()
        return gr.update(choices=_models(language))

    on_click(button, recognise, [recording, model, features, voting, compare], html_block(elem_id="result"))
    blocks.load(list_models, outputs=model, api_visibility="private", show_progress="hidden")


def _models(language: Language) -> list[tuple[str, str]]:
    """The cells, which go with any features, and then every other model by its whole name."""
    titles = {**CELLS, ENSEMBLE: translator(language)("Ensemble", "集成")}
    for name in installed_registry().emotion_plugins:
        family, cell = split_name(name)
        if not (family in FEATURES and cell):
            titles[name] = name
    return [(title, name) for name, title in titles.items()]
