"""Model files from the Hugging Face hub."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from intone.errors import ModelError


def fetch_model_file(repository: str, name: str) -> Path:
    """The file's cached copy, downloaded with a progress bar if there is none yet."""
    cached = try_to_load_from_cache(repository, name)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hf_hub_download(repository, name))
    except Exception as error:  # The hub's client lets several libraries' errors through.
        raise ModelError(
            f"The speech encoder ({repository}, 290 MB) could not be downloaded from huggingface.co. "
            "These work offline: the emotion models on acoustic features, and the deepspeech-lstm scorer.",
            f"无法从 huggingface.co 下载语音编码器（{repository}，290 MB）。"
            "可离线使用的有：acoustic 特征的情绪模型，以及 deepspeech-lstm 评分器。",
        ) from error
