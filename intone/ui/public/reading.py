"""The Reading page."""

import json
from typing import Any

import gradio as gr

from intone.analysis.reading import MAX_SECONDS, score_reading
from intone.db.store import Store
from intone.examples import READING_EXAMPLES
from intone.messages import Language
from intone.registry.discovery import installed_registry
from intone.registry.reading_results import DEFAULT_SCORER, MarkingRule, ReadingOptions, Strictness
from intone.ui.pages import translator
from intone.ui.passage_view import RULES, STRICTNESS
from intone.ui.public.analysis import on_click, present, recording_input, start_progress
from intone.ui.public.handlers import choices, handler, html, html_block
from intone.ui.public.uploads import take


def reading_page(blocks: gr.Blocks, store: Store, language: Language) -> None:
    t, defaults = translator(language), ReadingOptions()
    html_block(html("public/heading.html", language, page="reading"))
    with gr.Row():
        passage = gr.Textbox(
            label=t("Passage", "文章"),
            placeholder=t(
                "Paste the text that was read. To fix a character's reading, write 行(háng) or 行(hang2).",
                "粘贴所朗读的文章。如需指定读音，可写成 行(háng) 或 行(hang2)。",
            ),
            lines=6,
            max_lines=16,
            elem_id="passage",
        )
        with gr.Column():
            recording = recording_input(MAX_SECONDS, language)
    html_block(html("public/examples.html", language, examples=READING_EXAMPLES))
    with gr.Accordion(t("Options", "选项"), open=False):
        scorer = gr.Radio(_scorers(language), value=DEFAULT_SCORER, label=t("Scorer", "评分器"))
        with gr.Row():
            rule = gr.Radio(
                choices(RULES, language),
                value=defaults.rule,
                min_width=280,
                label=t("Marking rule", "计分规则"),
                info=t(
                    "Only the Putonghua test counts an inserted word as an error.",
                    "只有普通话水平测试把添读算作错误。",
                ),
            )
            strictness = gr.Radio(
                choices(STRICTNESS, language), value=defaults.strictness, label=t("Strictness", "严格程度")
            )
        with gr.Row():
            weight = gr.Slider(
                0,
                1,
                defaults.fluency_weight,
                step=0.05,
                min_width=280,
                label=t("Fluency's weight in the total, λ", "流利度在总分中的权重 λ"),
            )
            tones = gr.Checkbox(
                defaults.count_tones,
                min_width=280,
                label=t("Count wrong Mandarin tones as errors", "声调读错也算错"),
            )
    keep = gr.Checkbox(
        label=t("This recording may be kept for experts to rate", "同意保留这段录音，供专家评分"),
        container=False,
        elem_classes="visitor-only",
        visible=store.storage.durable,
    )
    button = gr.Button(t("Score the reading", "开始评分"), variant="primary", elem_id="analyse")

    @handler("anyone")
    def score(
        file: str,
        text: str,
        scorer: str,
        rule: MarkingRule,
        strictness: Strictness,
        weight: float,
        tones: bool,
        keep: bool,
        request: gr.Request,
        progress: gr.Progress = gr.Progress(),  # noqa: B008 (how Gradio is asked for one)
    ) -> str:
        with take(json.loads(file), request) as upload:
            options = ReadingOptions(
                fluency_weight=weight, rule=rule, strictness=strictness, count_tones=tones
            )
            report = start_progress(progress, language)
            result = score_reading(upload.path, text or "", scorer=scorer, options=options, progress=report)
            return present(store, request, language, upload, result, keep=keep is True)

    @handler("anyone")
    def list_scorers(request: gr.Request) -> Any:
        installed_registry().refresh()
        return gr.update(choices=_scorers(language))

    inputs = [recording, passage, scorer, rule, strictness, weight, tones, keep]
    on_click(button, score, inputs, html_block(elem_id="result"))
    blocks.load(list_scorers, outputs=scorer, api_visibility="private", show_progress="hidden")


def _scorers(language: Language) -> list[tuple[str, str]]:
    """Each with its measured errors, since the scorers are far from equal."""
    listed = []
    for name, plugin in installed_registry().reading_plugins.items():
        errors = {
            figure: value
            for figure, value in plugin.quality.items()
            if "error" in figure or "rmse" in figure.lower()
        }
        figures = ", ".join(f"{figure} {value:.3g}" for figure, value in (errors or plugin.quality).items())
        listed.append((f"{name} · {figures or plugin.summary(language)}", name))
    return listed
