"""The Compare and Models pages."""

from pathlib import Path

import gradio as gr

from intone.errors import InputError
from intone.evaluation.emotion_report import shipped_report
from intone.messages import Language
from intone.registry.discovery import installed_registry
from intone.ui.pages import translator
from intone.ui.public.analysis import start_progress
from intone.ui.public.handlers import MODEL_QUEUE, handler, html, html_block, signed_in
from intone.ui.public.uploads import turn


def compare_page(language: Language) -> None:
    t = translator(language)
    html_block(html("public/heading.html", language, page="compare"))
    with gr.Accordion(
        t("Evaluate on your own corpus", "用自己的语料评估"), open=False, elem_classes="owner-only"
    ):
        source = gr.Textbox(
            label=t("Manifest or folder", "清单文件或文件夹"),
            info=t(
                "The path, on the machine that runs Intone, of a manifest (path, emotion, speaker) "
                "or of the folder of IEMOCAP, CREMA-D, RAVDESS or EmoDB.",
                "填写运行 Intone 的电脑上的路径：清单文件（path、emotion、speaker 三列），"
                "或 IEMOCAP、CREMA-D、RAVDESS、EmoDB 的文件夹。",
            ),
        )
        button = gr.Button(t("Evaluate", "开始评估"), variant="primary")
        result = html_block(elem_id="result")
    html_block(html("public/report.html", language, report=shipped_report()))

    @handler("owner")
    def evaluate(source: str, request: gr.Request, progress: gr.Progress = gr.Progress()) -> str:  # noqa: B008
        from intone.evaluation.emotion import evaluate_emotion

        path = (source or "").strip().strip('"')  # Windows copies a path with quotes round it.
        if not path:
            raise InputError("Give the path of a manifest or corpus.", "请填写清单文件或语料的路径。")
        with turn(request):
            report = evaluate_emotion(Path(path).expanduser(), progress=start_progress(progress, language))
        return html("public/report.html", language, report=report)

    button.click(evaluate, source, result, api_visibility="private", **MODEL_QUEUE)


def models_page(blocks: gr.Blocks, language: Language) -> None:
    @handler("anyone")
    def describe_models(request: gr.Request) -> str:
        registry = installed_registry()
        registry.refresh()
        # Why a plugin is broken can name the server's files, so only the owner reads it.
        return html("public/models.html", language, registry=registry, signed_in=signed_in(request))

    blocks.load(describe_models, outputs=html_block(), api_visibility="private", show_progress="hidden")
