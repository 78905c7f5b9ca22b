"""Times Intone and its peers side by side, on the same real speech and cores, from file to result.

INTONE_CORPORA=FOLDER python benchmarks/speed.py [peers] [scale] [interfaces]

Set INTONE_PRECISION=float32 for the figures with neither bfloat16 nor 8-bit integers.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from serving import intone_serve

import intone
from intone.audio import SAMPLE_RATE
from intone.audio.chunks import speech_chunks
from intone.audio.decode import decode
from intone.audio.recording import load_recording
from intone.evaluation.splicing import join_texts, spoken_part, wav_bytes
from intone.training.reading.clips import read_clips

CORPORA = Path(os.environ["INTONE_CORPORA"])
CORPUS_NAMES = {"English": "speechocean762", "Mandarin": "common-voice-zh"}
INTONE = [sys.executable, "-m", "intone"]


def clips_of(language):
    return [
        clip for clip in read_clips(CORPORA / CORPUS_NAMES[language] / "manifest.csv") if clip.split == "test"
    ]


def reading(folder, language, seconds):
    """A WAV file of test sentences that lasts about `seconds`, and its text."""
    parts, texts = [], []
    for clip in clips_of(language):
        parts.append(spoken_part(clip.path))
        texts.append(clip.text)
        if sum(map(len, parts)) >= (seconds - 2) * SAMPLE_RATE:
            break
    path = folder / f"{language}-{seconds}.wav"
    path.write_bytes(wav_bytes(np.concatenate(parts)))
    return path, join_texts(texts)


def timed(work, repeats=3):
    """The best of a few runs, after one that warms up."""
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times[1:] or times)


def compare(title, ours, *peers):
    """Each is warmed, then timed in turn three times. Of several ways to run a peer, the fastest counts."""
    rounds = [[timed(work, repeats=0) for work in (ours, *peers)] for _ in range(4)]
    our_time, *peer_times = np.min(rounds[1:], axis=0)
    peer_time = min(peer_times)
    print(
        f"{title}: {our_time:.3f} s against {peer_time:.3f} s, {peer_time / our_time:.1f} times as fast",
        flush=True,
    )


def peers(folder):
    import librosa
    import torch
    import transformers

    from intone.audio.acoustic_stem import Stem

    torch.set_grad_enabled(False)
    transformers.logging.set_verbosity_error()
    path, _ = reading(folder, "English", 60)
    spans = speech_chunks(load_recording(path, max_seconds=120))

    def chunks():
        samples = decode(path, max_seconds=120).samples
        return [span.of(samples) for span in spans]

    wav2vec = transformers.Wav2Vec2Model.from_pretrained("facebook/wav2vec2-base-960h")
    emotion = partial(intone.recognise_emotion, path)
    compare(
        "Emotion, against wav2vec2",
        emotion,
        lambda: [wav2vec(torch.from_numpy(each)[None]) for each in chunks()],
        lambda: wav2vec(torch.from_numpy(np.stack(chunks()))),
    )
    compare("Ensemble, against our GRU", partial(emotion, model="ensemble"), emotion)
    stem = Stem().eval()
    compare(
        "Acoustic, against librosa",
        partial(emotion, features="acoustic"),
        lambda: librosa_and_gru(librosa, stem, chunks()),
    )

    transcribe = transformers.pipeline("automatic-speech-recognition", "openai/whisper-base")
    for language in CORPUS_NAMES:
        path, text = reading(folder, language, 60)
        options = {"language": language.lower(), "num_beams": 1}
        compare(
            f"Reading in {language}, against a transcript",
            partial(intone.score_reading, path, text),
            lambda path=path, options=options: transcribe(
                decode(path, max_seconds=120).samples, return_timestamps=True, generate_kwargs=options
            ),
        )


def librosa_and_gru(librosa, stem, chunks):
    """Does the same work as the acoustic model, chunk by chunk. Only its time is used."""
    import torch

    from intone.audio import acoustic
    from intone.registry.discovery import installed_registry

    backend = installed_registry().emotion_backend("acoustic-gru")[1]
    feature = librosa.feature
    for chunk in chunks:
        framing = {"y": chunk, "hop_length": acoustic.HOP}
        spectral = {**framing, "n_fft": acoustic.FFT_SIZE}
        rated = {**spectral, "sr": SAMPLE_RATE}
        mel = librosa.power_to_db(feature.melspectrogram(**rated, n_mels=acoustic.MEL_BANDS))
        rows = [
            mel,
            feature.mfcc(S=mel, n_mfcc=acoustic.MFCC_COUNT),
            feature.chroma_stft(**rated, tuning=0.0),
            feature.zero_crossing_rate(**framing, frame_length=acoustic.FFT_SIZE),
            np.log(feature.rms(**framing, frame_length=acoustic.FFT_SIZE) + 1e-5),
            feature.spectral_centroid(**rated),
            feature.spectral_bandwidth(**rated),
            feature.spectral_rolloff(**rated),
            np.log(feature.spectral_flatness(**spectral) + 1e-5),
        ]
        frames = torch.from_numpy(np.concatenate(rows).T).float()
        backend.score_features(stem(frames[None]))


def scale(folder):
    for language in CORPUS_NAMES:
        for seconds in (3, 60, 900):
            path, text = reading(folder, language, seconds)
            length = load_recording(path, max_seconds=1000).seconds
            took = timed(partial(intone.score_reading, path, text), repeats=int(seconds < 100))
            print(f"Reading, {language}, {length:.0f} s: {took:.2f} s", flush=True)
    minute = decode(folder / "English-60.wav", max_seconds=120).samples
    for minutes in (1, 60):
        (path := folder / "long.wav").write_bytes(wav_bytes(np.tile(minute, minutes)))
        command(f"emotion, {minutes} min", "emotion", path)
    command("read, 15 min", "read", folder / "Mandarin-900.wav", "--text", text)


def interfaces(folder):
    path, text = reading(folder, "English", 10)
    command("--help", "--help")
    command("emotion, 10 s", "emotion", path)
    command("read, 10 s", "read", path, "--text", text)
    clips = clips_of("English")[:1000]
    (manifest := folder / "manifest.csv").write_text(
        "path,text\n" + "\n".join(f"{c.path},{c.text}" for c in clips)
    )
    command("emotion, 1,000 files", "emotion", *(clip.path for clip in clips))
    command("read, 1,000 files", "read", "--manifest", manifest)
    served(
        folder,
        [("emotion", path, ""), ("reading", path, text), ("reading", *reading(folder, "Mandarin", 60))],
    )


def served(folder, jobs):
    """The time to the first page, then from click to result and through the API on a warm server."""
    from gradio_client import Client, handle_file
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        with intone_serve(folder) as server:
            page.goto(server.link)
            page.wait_for_selector("#analyse")
            print(f"First page: {time.perf_counter() - start:.1f} s", flush=True)
            client = Client(server.url, verbose=False)
            for kind, path, text in jobs:
                clicks = [click_to_result(page, server.url, kind, path, text) for _ in range(3)]
                inputs, name = ([text], "/read") if text else ([], "/emotion")
                call = timed(partial(client.predict, handle_file(path), *inputs, api_name=name), 2)
                print(f"{kind}, {path.stem}: click {min(clicks):.2f} s, API {call:.2f} s", flush=True)
            status = Path(f"/proc/{server.pid}/status").read_text()
            print("Server memory:", re.search(r"VmRSS:\s*(.*)", status)[1])


def click_to_result(page, address, kind, path, text):
    page.goto(address if text else f"{address}/{kind}")
    if text:
        page.fill("#passage textarea", text)
    page.set_input_files("input[type=file]", path)
    page.wait_for_timeout(1000)
    start = time.perf_counter()
    page.click("#analyse")
    page.wait_for_function("document.querySelector('#result .notice')")
    return time.perf_counter() - start


def command(title, *arguments):
    start = time.perf_counter()
    subprocess.run([*INTONE, *map(str, arguments)], stdout=subprocess.DEVNULL, check=False)
    print(f"intone {title}: {time.perf_counter() - start:.2f} s", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["INTONE_HOME"] = scratch
        for part in (interfaces, scale, peers):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(scratch))
