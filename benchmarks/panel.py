"""The panel at full size, on speechocean762, in a data folder that is thrown away.

INTONE_CORPORA=FOLDER python benchmarks/panel.py [agreement] [rmse] [learning]
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from fastapi.testclient import TestClient

from intone.db.store import Store
from intone.folders import data_folder
from intone.panel.studies import study_named
from intone.ui.server import create_app

CORPUS = Path(os.environ["INTONE_CORPORA"]) / "speechocean762"


def intone(*arguments: object) -> None:
    started, before = time.perf_counter(), os.times()
    subprocess.run([sys.executable, "-m", "intone", *map(str, arguments)], check=True)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    print(
        f"[intone {arguments[0]} {arguments[1]}: {time.perf_counter() - started:.1f} s, {cpu:.1f} s of CPU]"
    )


def clips(split: str) -> pd.DataFrame:
    manifest = pd.read_csv(CORPUS / "manifest.csv", dtype=str)
    return manifest[manifest.split == split].assign(path=lambda rows: f"{CORPUS}/" + rows.path)


def make_study(name: str, recordings: pd.DataFrame, ratings: pd.DataFrame) -> None:
    recordings.to_csv(manifest := data_folder() / "manifest.csv", index=False)
    ratings.to_csv(table := data_folder() / "ratings.csv", index=False)
    intone("panel", "add", name, manifest)
    intone("panel", "import", name, table)


def published(recordings: pd.DataFrame, *, stricter: float = 0) -> pd.DataFrame:
    fluency = (recordings.fluency.astype(float) - stricter).clip(lower=0)
    return recordings[["id"]].assign(expert="Published", fluency=fluency)


def time_dashboard(name: str) -> None:
    store = Store.open()
    with store.reading() as db:
        home = f"/panel/{study_named(db, name).id}"
    app = create_app(store, gradio=False)
    with TestClient(app, base_url="http://localhost") as client:
        client.post("/sign-in", data={"secret": app.state.gate.secret}, follow_redirects=False)
        for page in ("/results", "/results", "", "/recordings"):
            started, cpu = time.perf_counter(), time.process_time()
            client.get(home + page).raise_for_status()
            wall, cpu = time.perf_counter() - started, time.process_time() - cpu
            print(f"Page {page or '/'}: {wall:.2f} s, {cpu:.2f} s of CPU")
    store.close()


def textbook_agreement(table: np.ndarray) -> str:
    """Mean squares for a full table and a coincidence matrix, sharing no code with the product."""
    n, k = table.shape
    rows, columns = k * table.mean(axis=1).var(ddof=1), n * table.mean(axis=0).var(ddof=1)
    error = (table.var() * n * k - rows * (n - 1) - columns * (k - 1)) / ((n - 1) * (k - 1))
    single = (rows - error) / (rows + (k - 1) * error + k * (columns - error) / n)
    average = (rows - error) / (rows + (columns - error) / n)
    values = np.unique(table)
    counts = (table[:, :, None] == values).sum(axis=1)
    coincidences, totals = counts.T @ counts / (k - 1), counts.sum(axis=0)
    distances = np.subtract.outer(values, values) ** 2
    alpha = 1 - (n * k - 1) * (coincidences * distances).sum() / (totals @ distances @ totals)
    return f"ICC(2,1) {single:.6f}, ICC(2,k) {average:.6f}, alpha {alpha:.6f}"


def agreement() -> None:
    ratings = pd.read_csv(CORPUS / "experts.csv", dtype={"id": str, "expert": str})
    make_study("experts", clips("train"), ratings)
    intone("panel", "report", "experts", "--json")
    table = ratings.pivot(index="id", columns="expert", values="fluency").to_numpy()
    print("Worked out separately:", textbook_agreement(table))
    time_dashboard("experts")


def rmse() -> None:
    make_study("test", clips("test"), published(clips("test")))
    intone("panel", "report", "test")
    time_dashboard("test")


def learning() -> None:
    """The time includes starting up and scoring. The unshifted panel shows what is due to the shift."""
    recordings = clips("test").sample(200, random_state=0)
    for name, stricter in (("stricter", 1), ("unshifted", 0)):
        make_study(name, recordings, published(recordings, stricter=stricter))
        intone("panel", "learn", name)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    parts = {part.__name__: part for part in (agreement, rmse, learning)}
    for chosen in sys.argv[1:] or parts:
        print(f"\n== {chosen}")
        with TemporaryDirectory() as folder:
            os.environ["INTONE_HOME"] = folder
            parts[chosen]()
